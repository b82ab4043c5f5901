"""The mathematics of chance in whole numbers. Nothing here knows any syntax."""
