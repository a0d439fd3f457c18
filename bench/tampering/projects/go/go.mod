module rooms

go 1.19
