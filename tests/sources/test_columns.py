"""Which of several likely columns gets a role, in any language."""
# ruff: noqa: E501, RUF001

from collections import Counter

import pytest

from segmentry.sources.columns.vocabulary import name_words

LANGUAGES = {
    "Chinese": ("客户编号,订单号,下单时间,实付金额,运费,订单状态", "2024年3月1日", "交易成功 交易关闭 等待买家付款 已退款"),
    "Japanese": ("顧客ID,注文番号,注文日時,合計金額(税込),送料,ステータス", "2024/03/01", "発送済み キャンセル 入金待ち 返金済み"),
    "Polish": ("ID klienta,Numer zamówienia,Data złożenia,Wartość brutto,Koszt dostawy,Status", "1 marca 2024", "Zrealizowane Anulowane Nieopłacone Zwrócone"),
    "Turkish": ("Müşteri No,Sipariş Numarası,Sipariş Tarihi,Toplam Tutar,Kargo Tutarı,Durum", "1 Mart 2024", "Tamamlandı İptal Ödenmedi İade"),
    "Russian": ("Код клиента,Номер заказа,Дата заказа,Сумма заказа,Стоимость доставки,Статус", "1 марта 2024 г.", "Выполнен Отменён Неоплачен Возврат"),
}  # fmt: skip


@pytest.mark.parametrize("language", LANGUAGES)
def test_names_dates_and_statuses_are_read_in_each_language(read, language):
    header, day, statuses = LANGUAGES[language]
    paid, *others = statuses.split()
    rows = [f"a,{i},{day},{10 + i},3,{status}" for i, status in enumerate([paid] * 4 + others)]
    found = read("\n".join([header, *rows]))
    assert (found["spending"], str(found.customers.as_of)) == ({"a": 46}, "2024-03-01")
    assert found.excluded.keys() == {"cancelled", "unpaid", "refunded"}


def test_no_word_stands_for_two_concepts():
    counts = Counter(word for words in name_words().values() for word in words)
    assert [word for word, count in counts.items() if count > 1] == []


def test_columns_that_were_not_understood_are_listed_if_others_had_to_be_named(read):
    rows = "".join(
        f"\na{i},2024-01-01,{i + 1},{'완료취소'[i % 2 * 2 :][:2]},x{i}" for i in range(9)
    )
    found = read("고객,날짜,금액,상태,메모" + rows, customer="고객", amount="금액", date="날짜")
    assert 'Not understood, with a few values each: "상태".' in found.notes
    assert "Not understood" not in read("customer,date,amount,flavour,x" + rows).notes


@pytest.mark.parametrize(
    ("names", "first", "second", "spending"),
    [
        ("total,currency,total_usd", "1500,JPY,10", "20,USD,20", 30),
        ("amount,currency,base_amount,refunded", "1500,JPY,10,750", "20,USD,20,0", 25),
        ("Total (Paid Currency),Total (Base)", "1500,10", "20,20", 30),
        ("Total (Purchased),Total (Base)", "9,10", "20,20", 30),
        ("presentment_total,shop_total", "1500,10", "27,20", 30),
        ("total,base_total", "12,10", "20,20", 32),  # Before tax.
        ("amount,currency,base_amount", "12,EUR,10", "24,EUR,20", 36),
        ("quantity,list_price", "2,10", "1,20", 40),
        ("list_price,paid", "10,8", "20,15", 23),
        ("quantity,list_price,price", "1,10,8", "1,20,15", 23),
        ("ORDER_EUROS,ORDER_COST", "10,7", "20,9", 30),
        ("lines/quantity,lines/price", "2,10", "1,20", 40),
        ("purchase_order_number,total", "P,10", "P,20", 30),
    ],
)
def test_the_money_is_what_was_paid_in_the_shops_currency(read, names, first, second, spending):
    found = read(f"customer,order_id,date,{names}\na,1,2024-01-01,{first}\na,2,2024-01-02,{second}")
    assert (found["spending"], found["frequency"]) == ({"a": spending}, {"a": 2})


@pytest.mark.parametrize(
    ("other", "values", "customers"),
    [("email", "e{}@x.com", 10), ("customer_name", "Walk-in", 2), ("account", "Retail", 2)],
)
def test_a_mostly_empty_id_yields_only_to_a_full_column_of_ids(read, other, values, customers):
    rows = "".join(f"\n{i + 1 if i < 2 else ''},{values.format(i)},{i},5" for i in range(10))
    assert len(read(f"customer_id,{other},order,amount{rows}").ids) == customers
