-- One row a table or view of a SQLite file. In SQLite's dialect.
select 'main', name from sqlite_master
where type in ('table', 'view') and name not like 'sqlite\_%' escape '\'
order by name
