-- One row a market in a run on dated orders: what was fitted for the forecast, which segmentry score uses.
create table forecast_models (
    run_id integer not null, -- The run.
    market varchar, -- The value of the --per column, or NULL without it.
    parameters varchar -- The fitted models, season and correction, as JSON.
);
