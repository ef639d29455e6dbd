"""One small shop as other systems write it: 100, 70 and a refund of 20, and another's 1,200.50."""

import json

import pytest

from segmentry.errors import InputError

EXPORTS = {
    "QuickBooks, grouped under headings": """
        Sales by Customer Detail

        ,Date,Transaction Type,Num,Qty,Sales Price,Amount,Balance
        Al Bo,,,,,,,
        ,01/15/2024,Invoice,1001,2,50.00,100.00,100.00
        ,01/15/2024,Sales Receipt,1002,1,70.00,70.00,170.00
        ,01/17/2024,Credit Memo,1003,-1,20.00,-20.00,150.00
        Total Al Bo,,,,2,,$150.00,
        Sales by Customer Detail,,,,,,,Page 2
        Cy Do,,,,,,,
        ,01/18/2024,Invoice,1004,1,"1,200.50","1,200.50","1,200.50"
        ,01/19/2024,Expense,1005,1,9.00,9.00,
        TOTAL,,,,,,"$1,350.50",
    """,
    "PayPal, whose addresses change places": """
        Date,Name,Type,Gross,Net,From Email Address,To Email Address,Transaction ID,Reference Txn ID
        15/01/2024,Al,Website Payment,100.00,97.00,a@x.com,shop@x.com,T1,
        16/01/2024,Al,Website Payment,70.00,68.00,a@x.com,shop@x.com,T2,
        17/01/2024,Al,Payment Refund,-20.00,-19.50,shop@x.com,a@x.com,T3,T2
        18/01/2024,Cy,Website Payment,1200.50,1170.50,b@x.com,shop@x.com,T4,
        19/01/2024,Bank,General Withdrawal,-900.00,-900.00,shop@x.com,,T5,
    """,
    "SAP's fields and codes": """
        VBELN;FKART;WAERK;FKDAT;NETWR;KUNAG
        01;F2;EUR;20240115;100.00;01000
        02;F2;EUR;20240116;70.00;01000
        03;G2;EUR;20240117;20.00;01000
        04;F2;EUR;20240118;1200.50;02000
    """,
    "a side marked in its own column": """
        Belegnummer;Belegdatum;Debitor;Nettobetrag;Bruttobetrag;Soll/Haben
        1;15.01.2024;1;84,03;100,00;S
        2;16.01.2024;1;58,82;70,00;S
        3;17.01.2024;1;16,81;20,00;H
        4;18.01.2024;2;1.008,82;1.200,50;S
    """,
    "debit and credit columns": """
        Date,Customer,Debit,Credit
        2024-01-15,A,,100.00
        2024-01-16,A,,70.00
        2024-01-17,A,20.00,
        2024-01-18,B,,1200.50
    """,
    "credit notes in French": """
        Type de pièce;N° de pièce;Date;Code client;Total TTC;Date d'échéance
        Facture;F1;15/01/2024;1;100,00 €;15/02/2024
        Facture;F2;16/01/2024;1;70,00 €;15/02/2024
        Avoir;A3;17/01/2024;1;20,00 €;15/02/2024
        Facture;F4;18/01/2024;2;1 200,50 €;15/02/2024
        Devis;D5;18/01/2024;2;9,00 €;15/02/2024
    """,
    "a till, with returns as quantities and totals as items": """
        Receipt,Year,Month,Day,Customer,Item,Qty,Amount
        1,24,1,2,A,Tea,2,100
        1,24,1,2,A,Total,2,100
        2,24,1,3,A,Tea,1,70
        3,24,1,4,A,Tea,-1,20
        4,24,2,1,B,Urn,1,1200.5
        5,24,2,1,Cash Sale,Tea,1,3
    """,
    "an application's table, in cents": """
        first_name,last_name,created_at,total_cents,refunded_cents,deleted_at,is_test
        Al,Bo,2024-01-15,10000,0,,f
        Al,Bo,2024-01-16,7000,2000,,f
        Al,Do,2024-01-17,120050,0,,f
        Al,Do,2024-01-18,900,0,2024-01-19,f
        Al,Do,2024-01-19,800,0,,t
    """,
    "Stripe's API": "".join(
        json.dumps(
            {"id": f"ch_{day}", "object": "charge", "livemode": True, "currency": "usd"}
            | {"customer": who, "created": 1705312800 + day * 86400}
            | {"amount": cents, "amount_refunded": back}
        )
        + "\n"
        for day, (who, cents, back) in enumerate(
            [("A", 10000, 0), ("A", 7000, 2000), ("B", 120050, 0)]
        )
    ),
    "tabs with quotes that are only text": (
        "order-id\tbuyer-email\tproduct-name\tdate\tamount\n"
        '1\ta@x.com\t"Big pot\t2024-01-15\t100\n2\ta@x.com\tpan 12"\t2024-01-16\t70\n'
        '3\ta@x.com\tpan\t2024-01-17\t20.00 CR\n4\tb@x.com\tpot\t2024-01-18\t"1,200.50"\n'
    ),
    "R's row names": """
        "customer" "date" "amount"
        "1" "A" "2024-01-15" 100
        "2" "A" "2024-01-16" 50
        "3" "B" "2024-01-17" 1200.5
    """,
    "SQL Server's shell": """
        CustomerID  OrderID     OrderDate  Amount
        ----------- ----------- ---------- ---------
                  1           1 2024-01-15  100.0000
                  1           2 2024-01-16   50.0000
                  2           3 2024-01-17 1200.5000

        (3 rows affected)
    """,
}


@pytest.mark.parametrize("name", EXPORTS)
def test_every_export_gives_the_same_two_customers(read, name):
    found = read(EXPORTS[name])
    assert sorted(filter(None, found["spending"].values())) == [150, 1200.5]
    assert sorted(filter(None, found["frequency"].values())) == [1, 2]
    assert found.customers.as_of.year == 2024


def test_joined_columns_can_be_named_as_they_are_reported(read):
    rows = "Vorname,Nachname,Tag,Monat,Jahr,Betrag\nAl,Bo,2,Mai,2024,5\nAl,Bo,3,Mai,2024,6\n"
    columns = {"customer": "Vorname,Nachname", "date": "Jahr,Monat,Tag", "amount": "Betrag"}
    found = read(rows, **columns | {"date": "Tag,Monat,Jahr"})
    assert (found.customers.columns, found["tenure"]) == (columns, {"Al Bo": 1})


def test_a_ledger_whose_credits_pay_its_debits_is_refused(read):
    rows = "Date,Customer,Debit,Credit\n2024-01-15,A,100,\n2024-01-16,A,,100\n"
    with pytest.raises(InputError, match=r"payments.*--where"):
        read(rows)
    assert read(rows, where="Debit > 0")["spending"] == {"A": 100}


def test_one_refusal_names_every_doubt(read):
    with pytest.raises(InputError, match=r"--customer could be.*--amount could be"):
        read("customer_id,client_id,date,net,gross\n1,2,2024-01-01,3,4\n")
