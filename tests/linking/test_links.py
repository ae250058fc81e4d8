from datetime import UTC, datetime

import pytest

import kmgraph
from kmgraph.errors import InputError, KmgraphError, ReadOnlyError
from kmgraph.operations.linking.merges import Merge
from tests.linking.conftest import PROCESSES
from tests.samples import document, flat, stock_shop, text

ID = "http://localhost:8000/id/"


def claims(base):
    return {(k.subject.name, k.relation, k.object.name, k.status) for k in kmgraph.link_list(base)}


def sssom(*rows):
    head = f"#curie_map:\n#  f: {ID}function/\n"
    head += "Subject ID\tPREDICATE_ID\tobject_id\tmapping_justification\tpredicate_modifier\n"
    return text("links.tsv", head + "".join("\t".join(row.split()) + "\n" for row in rows))


def test_a_link_says_who_when_and_why_and_takes_any_iri(shop):
    change = kmgraph.link_add(
        shop, " LEDGER", "<https://example.org/gl>", author="Ann", reason="=1"
    )
    [link] = kmgraph.link_list(shop)
    assert change.stored == (link,)
    assert change.notices == ("No loaded ontology describes <https://example.org/gl>.",)
    assert (link.relation, link.status, link.author, link.reason) == (
        *("exact", "confirmed", "Ann", "=1"),
    )
    assert abs(datetime.now(UTC) - datetime.fromisoformat(link.time)).total_seconds() < 600


def test_each_kind_of_end_is_found_by_its_name(shop):
    kmgraph.import_(shop, document(flat("Other", payroll=1)))
    found = [
        kmgraph.link_add(shop, *names, dry_run=True).stored[0]
        for names in [
            ("payroll", "Payroll"),
            ("books", "1.2"),
            ("Books > tax", "general ledger"),
            ("Books > Finance > Accounts", "processes:Taxes"),
            ("Treasury", f"{ID}function/tax"),
        ]
    ]
    assert [(k.subject.kind, k.subject.name, k.object.kind, k.object.name) for k in found] == [
        ("function", "payroll", "term", "Payroll"),
        ("mesh", "Books", "term", "Taxes"),
        ("point", "Books > tax", "term", "Bookkeeping"),
        ("point", "Books > Accounts", "term", "Taxes"),
        ("term", "Treasury", "function", "tax"),
    ]
    for ends, options, cause in [
        (("ledgr", "Taxes"), {}, 'Did you mean "ledger"'),
        (("tax", "Taxs"), {}, "Did you mean"),
        (("tax", "processes:Taxs"), {}, 'Did you mean "Taxes"'),
        (("tax", "iof:Plan"), {}, "no full IRI"),
        (("tax", "payroll"), {}, "fits several"),
        (("tax", "tax"), {}, "two different things"),
        (("Books > Nowhere > tax", "Taxes"), {}, "no point"),
        (("tax", "https://example.org/a b"), {}, "absolute IRIs"),
        (("urn:a", "urn:b"), {}, "holds neither"),
        (("tax", "Taxes"), {"relation": "same"}, "exact, close"),
    ]:
        with pytest.raises(KmgraphError, match=cause):
            kmgraph.link_add(shop, *ends, **options)
    assert claims(shop) == set()


def test_a_dry_run_shows_the_merge_that_the_link_then_makes(shop):
    assert kmgraph.link_add(shop, "ledger", "Bookkeeping").merged == ()
    assert kmgraph.link_add(shop, "tax", "Bookkeeping", relation="close").merged == ()
    trial = kmgraph.link_add(shop.read_only(), "tax", "Bookkeeping", dry_run=True)
    assert trial.merged == (Merge(("ledger", "tax"), meshes=3, meshes_with_several=2),)
    assert "replaces the confirmed close link" in trial.notices[0]
    assert shop.snapshot().joins.all == []
    with pytest.raises(ReadOnlyError):
        kmgraph.link_add(shop.read_only(), "tax", "Bookkeeping")
    assert kmgraph.link_add(shop, "tax", "Bookkeeping").merged == trial.merged
    assert kmgraph.link_remove(shop, "Bookkeeping", "tax").parted == trial.merged
    with pytest.raises(KmgraphError, match="no link between"):
        kmgraph.link_remove(shop, "Bookkeeping", "tax")


def test_links_come_back_whole_from_sssom(shop, fresh):
    kmgraph.link_add(shop, "ledger", "tax", author="Änn", reason='=a "b"')
    kmgraph.link_add(shop, "Books > tax", "Taxes", relation="broader", status="suggested")
    kmgraph.link_add(shop, "audit", "https://example.org/ä?b=1#", status="rejected")
    file = kmgraph.link_export(shop)
    file = kmgraph.File(file.name, file.content)
    assert len(kmgraph.link_import(other := stock_shop(fresh()), file).merged) == 1
    assert other.snapshot().links == shop.snapshot().links
    assert kmgraph.link_import(other, file).notices == ("Already in the base: 3.",)
    assert b"audit" not in kmgraph.link_export(shop, status="confirmed").content
    with pytest.raises(InputError, match="tsv"):
        kmgraph.link_export(shop, output="links.xlsx")


def test_links_reach_the_same_names_in_a_base_with_another_prefix(shop, fresh):
    kmgraph.link_add(shop, "ledger", "tax")
    kmgraph.link_add(shop, "Books > tax", "Taxes", relation="broader")
    other = stock_shop(fresh(prefix="https://example.org/id/"))
    kmgraph.ontology_add(other, text("processes.csv", PROCESSES))
    change = kmgraph.link_import(other, kmgraph.File("l.tsv", kmgraph.link_export(shop).content))
    assert (len(change.merged), change.notices, claims(other)) == (1, (), claims(shop))


def test_a_denial_outweighs_only_the_relation_that_it_denies(shop):
    rows = [
        "f:tax skos:broadMatch f:ledger semapv:ManualMappingCuration",
        "f:tax skos:exactMatch f:ledger semapv:ManualMappingCuration Not",
        "f:audit skos:exactMatch f:stock semapv:ManualMappingCuration",
        "f:audit skos:exactMatch f:stock semapv:ManualMappingCuration Not",
    ]
    kmgraph.link_import(shop, sssom(*rows))
    assert claims(shop) == {
        ("tax", "broader", "ledger", "confirmed"),
        ("audit", "exact", "stock", "rejected"),
    }


def test_an_import_overrides_no_decision_unless_told_to(shop):
    kmgraph.link_add(shop, "ledger", "tax", status="rejected")
    kmgraph.link_add(shop, "ledger", "stock", status="rejected")
    before = claims(shop)
    file = sssom(
        "f:tax skos:exactMatch f:ledger semapv:ManualMappingCuration",
        "f:ledger skos:exactMatch f:stock semapv:LexicalMatching",
        "f:audit skos:exactMatch f:stock semapv:LexicalMatching",
        "f:audit skos:exactMatch f:audit semapv:LexicalMatching",
    )
    change = kmgraph.link_import(shop, file)
    assert (change.merged, len(change.notices)) == ((), 4)
    assert claims(shop) == before | {("audit", "exact", "stock", "suggested")}
    assert kmgraph.link_import(shop, file, replace=True).merged[0].functions == ("ledger", "tax")
    assert kmgraph.link_import(shop, file, confirm=True).merged[0].functions == ("audit", "stock")
