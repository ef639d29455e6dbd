-- One row a segment's part of the customer map in a run: the cells where it is the commonest.
create table map_cells (
    run_id integer not null, -- The run.
    market varchar, -- The value of the --per column, or NULL without it.
    first_axis integer, -- A position in map_axes.
    second_axis integer, -- A later one.
    segment_id integer, -- The segment.
    first_bins integer[], -- Each cell's bin on the first axis, from 0.
    second_bins integer[], -- Each cell's bin on the second.
    shares double[] -- Each cell's share of the clustered customers, from a sample where they are many.
);
