-- One row a column of a SQLite file's tables. In SQLite's dialect.
select 'main', tables.name, columns.name
from sqlite_master as tables, pragma_table_info(tables.name) as columns
where tables.type = 'table' and tables.name not like 'sqlite\_%' escape '\'
order by tables.name, columns.cid
