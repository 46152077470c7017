"""A run on disk or in a bucket: its layout, publishing, record, reading and verifying."""
