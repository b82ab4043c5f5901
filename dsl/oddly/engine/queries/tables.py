def read_csv(*a):
    pass
