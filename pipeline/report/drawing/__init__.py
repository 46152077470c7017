"""Draw with Matplotlib. Nothing here queries a run.

chart    a figure's contents, and their layout
marks    cells, dots, lines and bands on one pair of axes
heat     a small table as a heat map, with a number in each cell
grid     the cells that some points form
palette  the colours
fonts    fonts for the characters that the user's own fonts lack
images   a figure as a file
"""
