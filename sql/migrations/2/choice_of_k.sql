alter table k_selection add column stability_se double;
alter table k_selection add column passed varchar;
alter table k_selection add column ruled_out_by varchar;
