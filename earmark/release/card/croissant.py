"""Croissant 1.0 metadata, which data set search engines and loaders read."""

from collections.abc import Mapping
from typing import Any

from earmark.release.card.readme import Facts
from earmark.release.folder import ReleasedFile
from earmark.release.shards import ShardColumn

_PARQUET = "application/x-parquet"
_CROISSANT_TERMS = (
    "citeAs column extract field fileProperty fileObject fileSet format includes isLiveDataset "
    "jsonPath key md5 parentField path recordSet references regex repeated replace samplingRate "
    "separator source subField transform equivalentProperty"
)
_CONTEXT = {
    "@language": "en",
    "@vocab": "https://schema.org/",
    "sc": "https://schema.org/",
    "cr": "http://mlcommons.org/croissant/",
    "rai": "http://mlcommons.org/croissant/RAI/",
    "dct": "http://purl.org/dc/terms/",
    "conformsTo": "dct:conformsTo",
    "data": {"@id": "cr:data", "@type": "@json"},
    "examples": {"@id": "cr:examples", "@type": "@json"},
    "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
    **{term: f"cr:{term}" for term in _CROISSANT_TERMS.split()},
}


def croissant_metadata(facts: Facts, shards: Mapping[str, ReleasedFile]) -> dict[str, Any]:
    about, header = facts.about, facts.header
    metadata = {
        "@context": _CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": facts.name,
        "description": about.description or facts.summary,
        "version": header.version,
        "datePublished": header.date.isoformat(),
        "license": about.licence or "unknown",
        "url": about.homepage,
        "citeAs": about.citation or f"{facts.name}, version {header.version}, {header.date.year}.",
        "creator": [{"@type": "sc:Person", "name": author} for author in about.authors],
        "isBasedOn": [credit.url or credit.title for credit in facts.credits],
        "distribution": [
            *(_file(name, file) for name, file in shards.items()),
            *map(_file_set, facts.loadable_splits),
        ],
        "recordSet": [
            {
                "@type": "cr:RecordSet",
                "@id": split,
                "name": split,
                "key": {"@id": f"{split}/id"},
                "field": [_field(split, column) for column in facts.columns],
            }
            for split in facts.loadable_splits
        ],
    }
    return {key: value for key, value in metadata.items() if value}


def _file(name: str, file: ReleasedFile) -> dict[str, Any]:
    return {
        "@type": "cr:FileObject",
        "@id": name,
        "name": name,
        "contentUrl": name,
        "contentSize": f"{file.size_bytes} B",
        "encodingFormat": _PARQUET,
        "sha256": file.sha256,
    }


def _file_set(split: str) -> dict[str, Any]:
    return {
        "@type": "cr:FileSet",
        "@id": f"{split}-shards",
        "name": f"{split}-shards",
        "encodingFormat": _PARQUET,
        "includes": f"data/{split}-*.parquet",
    }


def _field(split: str, column: ShardColumn) -> dict[str, Any]:
    field = {
        "@type": "cr:Field",
        "@id": f"{split}/{column.name}",
        "name": column.name,
        "description": column.meaning,
        "dataType": "sc:AudioObject" if column.kind == "clips" else "sc:Text",
        "source": {"fileSet": {"@id": f"{split}-shards"}, "extract": {"column": column.name}},
    }
    return field | ({"repeated": True} if column.kind in ("texts", "clips") else {})
