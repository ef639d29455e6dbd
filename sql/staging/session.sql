-- Settings that make a result independent of the machine.
set timezone = 'UTC';
set enable_progress_bar = false;
-- A checkpoint would compress the tables, which takes longer than all that is done with them.
set checkpoint_threshold = '1000TB';
set memory_limit = {{ memory_limit | literal }};
create type reason as enum ({{ Reason | map('literal') | join(', ') }});
