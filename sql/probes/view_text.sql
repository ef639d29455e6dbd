-- The statement that defines a view.
select sql from duckdb_views() where view_name = {{ view | literal }}
