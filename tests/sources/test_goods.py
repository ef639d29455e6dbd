"""The column that says what was bought is found by its name, and no other is taken for it."""

from dataclasses import dataclass

import pytest

from segmentry.sources.columns.goods import category_column, product_column


@dataclass
class Header:
    by_name: dict

    def first_values(self, name):
        return ["7", "8"] if name.endswith("_id") else ["Tea", "Jam"]


@pytest.mark.parametrize(
    ("header", "category", "product"),
    [
        ("Product ID,Category,Sub-Category,Product Name", "Category", "Product Name"),
        ("StockCode,Description,Quantity", None, "Description"),
        ("Description,Amount", None, None),
        ("Lineitem quantity,Lineitem sku,Lineitem name,Billing Name", None, "Lineitem name"),
        ("tax_category,customer_category,card_brand,Product type", "Product type", None),
        ("category_id,product_id,item_price,Name,Type", None, None),
        ("product_category_name,Item", "product_category_name", "Item"),
        ("Warengruppe,Artikelbezeichnung,Artikelpreis", "Warengruppe", "Artikelbezeichnung"),
        ("Catégorie,Nom du produit", "Catégorie", "Nom du produit"),
        ("Категория товара,Товар", "Категория товара", "Товар"),
        ("商品カテゴリ,商品名", "商品カテゴリ", "商品名"),
    ],
)
def test_a_header(header, category, product):
    columns = Header(dict.fromkeys(header.split(",")))
    assert (category_column(columns), product_column(columns)) == (category, product)
