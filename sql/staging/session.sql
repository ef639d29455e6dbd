-- Settings that make a result independent of the machine.
set timezone = 'UTC';
set enable_progress_bar = false;
set memory_limit = {{ memory_limit | literal }};
create type reason as enum ({{ Reason | map('literal') | join(', ') }});
