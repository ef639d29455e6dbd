"""Each platform's export of one small shop, in which one customer spent 150 and another 40."""
# ruff: noqa: E501

import json

import pytest

from segmentry.errors import InputError

EXPORTS = {
    "PayPal": """
        Date,Name,Type,Status,Gross,From Email Address,Transaction ID,Balance Impact
        2024-01-01,A,General Authorization,Completed,170.00,a@x.com,T1,Memo
        2024-01-02,A,Website Payment,Completed,170.00,a@x.com,T2,Credit
        2024-01-02,A,Shopping Cart Item,Completed,170.00,a@x.com,T2,Memo
        2024-01-03,A,Payment Refund,Completed,-20.00,shop@x.com,T3,Debit
        2024-01-04,B,Mobile Payment,Completed,40.00,b@x.com,T4,Credit
        2024-01-05,B,Payment Review Hold,Completed,-40.00,b@x.com,T5,Debit
        2024-01-06,Printer,General Payment,Completed,-90.00,shop@x.com,T6,Debit
        2024-01-07,Printer,Payment Refund,Completed,95.00,p@x.com,T7,Credit
    """,
    "QuickBooks": """
        Date,Transaction Type,Num,Posting,Name,Amount
        2024-01-01,Invoice,1,Yes,A,170
        2024-01-02,Delayed Credit,2,No,A,-5
        2024-01-03,Credit Memo,3,Yes,A,-20
        2024-01-04,Sales Receipt,4,Yes,B,40
        2024-01-05,Inventory Qty Adjust,5,Yes,B,12
        2024-01-06,Paycheck,6,Yes,Kim,900
    """,
    "Xero": """
        ContactName,InvoiceNumber,InvoiceDate,UnitAmount,LineAmount,AccountCode,Type,Status
        A,I1,2024-01-01,170,170,200,Sales invoice,Paid
        A,C1,2024-01-02,-20,-20,200,Sales credit note,Awaiting Payment
        B,I2,2024-01-03,40,40,200,Sales invoice,Paid
        B,I3,2024-01-04,70,70,200,Sales invoice,Awaiting Approval
        B,P1,2024-01-05,-9,-9,200,Sales prepayment,Paid
        Printer,B1,2024-01-06,-30,-30,400,Bill credit note,Paid
    """,
    "Etsy": """
        Sale Date,Order ID,Buyer User ID,Order Value,Order Total,Order Net,Adjusted Order Total
        2024-01-01,1,A,160,170,150,150.00
        2024-01-02,2,B,35,40,36,0.00
    """,
    "Amazon": """
        order-id,order-item-id,purchase-date,buyer-email,quantity-purchased,item-price,item-promotion-discount,purchase-order-number
        1-1,7,2024-01-01,a@x.com,2,100,-20.00,P1
        1-1,8,2024-01-01,a@x.com,1,70,,P1
        1-2,9,2024-01-02,b@x.com,3,45,5.00,
    """,
    "Magento's grid": """
        ID,Purchase Date,Grand Total (Base),Grand Total (Purchased),Status,Customer Email,Total Refunded
        01,2024-01-01,170,17000,complete,a@x.com,2000
        02,2024-01-02,40,40,processing,b@x.com,
        03,2024-01-03,9,9,closed,b@x.com,
    """,
    "Magento's table": """
        entity_id,increment_id,created_at,customer_id,customer_email,status,grand_total,base_grand_total,total_refunded,base_total_refunded,order_currency_code,base_currency_code
        1,01,2024-01-01,5,a@x.com,complete,17000,170,2000,20,JPY,EUR
        2,02,2024-01-02,,b@x.com,complete,40,40,,,EUR,EUR
    """,
    "PrestaShop": """
        id_order,id_cart,id_customer,current_state,total_paid,total_products,valid,invoice_date,date_add
        1,7,1,5,150,120,1,2024-01-03,2024-01-01
        2,8,2,2,40,30,1,2024-01-03,2024-01-02
        3,9,2,6,11,9,0,0000-00-00,2024-01-03
        4,10,2,10,12,9,0,0000-00-00,2024-01-04
    """,
    "Odoo": """
        name,date_order,partner_id,user_id,state,amount_untaxed,amount_total
        S1,2024-01-01,A,Kim,sale,125,150
        S2,2024-01-02,B,Kim,sale,33,40
        S3,2024-01-03,B,Lee,sent,50,60
        S4,2024-01-04,B,Lee,cancel,50,60
    """,
    "Google Analytics": """
        event_date,event_timestamp,event_name,user_pseudo_id,ecommerce.transaction_id,ecommerce.purchase_revenue,ecommerce.refund_value
        20240101,1704103200000000,purchase,11.17,T1,170,
        20240102,1704189600000000,refund,11.17,T1,,20
        20240103,1704276000000000,purchase,12.18,T2,40,
    """
    + "    20240103,1704276000000000,page_view,13.19,,,\n    " * 5,
    "Olist": """
        order_id,customer_id,customer_unique_id,order_status,order_purchase_timestamp,order_approved_at,price
        o1,c1,A,delivered,2024-01-01,2024-01-02,80
        o2,c2,A,shipped,2024-01-02,2024-01-03,70
        o3,c3,B,delivered,2024-01-03,2024-01-04,40
        o4,c4,B,created,2024-01-04,,9
    """,
    "Stripe's Dashboard": """
        id,Created (UTC),Amount,Amount Refunded,Currency,Converted Amount,Converted Amount Refunded,Converted Currency,Mode,Status,Customer ID,Customer Email
        ch_1,2024-01-01,17000,2000,jpy,170.00,20.00,eur,Live,Paid,cus_A,a@x.com
        ch_2,2024-01-02,40.00,0,eur,40.00,0,eur,Live,Paid,,b@x.com
        ch_3,2024-01-03,9.00,0,eur,9.00,0,eur,Test,Paid,cus_A,a@x.com
    """,
}


@pytest.mark.parametrize("name", EXPORTS)
def test_only_the_shops_sales_count(read, write, name):
    found = read(path := write(EXPORTS[name]))
    assert sorted(filter(None, found["spending"].values())) == [40, 150]
    assert read(path, **found.customers.columns)["spending"] == found["spending"]


def test_stripes_minor_units_go_by_each_rows_currency(read):
    charges = [("usd", 1250, 1250), ("xaf", 1250, 1250), ("bhd", 1250, 1250), ("isk", 900, 500)]
    rows = "".join(
        json.dumps(
            {"id": f"ch_{code}", "object": "charge", "livemode": True, "created": 1705312800}
            | {"customer": code, "currency": code, "amount": asked, "captured": True}
            | {"amount_captured": captured, "amount_refunded": 100}
        )
        + "\n"
        for code, asked, captured in charges
    )
    spending = read(rows, per="currency")["spending"]
    assert spending == {"usd": 11.5, "xaf": 1150, "bhd": 1.15, "isk": 4}


def test_an_amazon_report_without_buyers_names_the_one_with_them(read):
    with pytest.raises(InputError, match="Order Report"):
        read("amazon-order-id,purchase-date,quantity,item-price\n1-1,2024-01-01,1,5\n")


def test_a_platforms_rules_need_its_values_too(read):
    rows = "Date,Num,Type,Name,Amount\n2024-01-01,1,Lesson,A,5\n2024-01-02,2,Exam,A,6\n"
    assert read(rows)["spending"] == {"A": 11}
