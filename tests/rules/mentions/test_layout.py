from tests.support.reading import extract, lines

REQUEST = "Please quote 200 pcs of bracket AB-100.\n\n"


def test_a_row_of_dots_binds_a_label_to_its_value():
    result = extract(f"{REQUEST}Contact ........ Mira Holt")
    assert result.fields["contact_name"].value == "Mira Holt"


def test_a_means_of_payment_inside_a_compound_states_no_terms():
    result = extract(f"{REQUEST}Non-prepayment customer")
    assert (lines(result), result.fields["payment_terms"].value) == ([("AB-100", "200")], None)


def test_a_cell_of_endless_abbreviations_is_read():
    sheet = f"Part no,Qty\nAB-100,{'v.' * 1500}200\n"
    result = extract("Please quote the attached.", files={"list.csv": sheet.encode()})
    assert result.items[0]["part_number"].value == "AB-100"
