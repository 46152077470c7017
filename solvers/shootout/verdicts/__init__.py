"""Say whether holding is best in every equilibrium of a fight, in none, or only in some.

| rules | method |
|---|---|
| Turns and limited bullets | `limited.py` bounds all equilibria, and looks for two that disagree |
| The kernels' rules, unlimited bullets | `kernel/forks.py` tries the equilibria one by one |
| Any other loops, and volleys | `stages.py` does the same in NumPy |

`judge.py` picks the method. None of them reads the rules `tiebreak` and `indifferent`.
"""
