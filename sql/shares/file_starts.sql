-- The position of the first line of each file that was streamed, and so gave its rows no number.
select line, min(rowid) from lines where line & {{ 2 ** bits - 1 }} = {{ 2 ** bits - 1 }} group by line
