{# The rows of a customer table with the market and spending of each. #}
(
    select
        *,
        {{ 'if(reason is null, coalesce(market, %s), market)' | format(no_market | literal) if chosen.market else 'market' }} as account,
        {{ 'number_%d' | format(chosen.numbers.index(chosen.meanings.spending)) if 'spending' in chosen.meanings else 'null::double' }} as spending
    from customer_rows
)
