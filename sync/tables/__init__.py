"""Lists in CSV and Excel files.

A file holds `sheets`, and a sheet holds `tables`. A table's `layout` says what each column is: a
person's, or else a guess from the `vocabulary` of headers. `rows` reads the cells by it,
`clinical` and `results` make facts of them, and `reader` makes records of those.
"""
