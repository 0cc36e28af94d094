"""Changing a document's history from keywords."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Annotated, TypedDict

import pyarrow as pa

from geomatch.api.loading import load
from geomatch.api.options import Names, Option
from geomatch.api.source import Source, as_list, unwrapped
from geomatch.clustering.registry import PARAMETERS, method_named
from geomatch.core.attachments import Attachment
from geomatch.core.errors import GeomatchError, listed
from geomatch.core.records import columns_in, parts_of, with_parts
from geomatch.document.columns import Column
from geomatch.document.document import Document
from geomatch.document.values import Values
from geomatch.replay import plan
from geomatch.replay.revision import Revision
from geomatch.replay.walk import Walk
from geomatch.steps import catalogue
from geomatch.steps.base import Step
from geomatch.steps.join import Join


class RevisingOptions(TypedDict, total=False):
    """What a change to the history may need."""

    files: Annotated[object, Option("FILE", "A file that a step took, named afresh.", many=True)]
    source: Annotated[object, Option("FILE", "The first source, for a step before an overlay or a dissolve.")]
    choose: Annotated[Names | None, Option("COLUMN:OLD=NEW", "The cluster for one with no counterpart.", many=True)]
    drop: Annotated[object, Option("N", "A later step to leave out.", many=True)]


def change(source: Source, number: int, settings: Mapping[str, object], options: RevisingOptions) -> None:
    """Give the step of that number other settings."""
    document = _with_files(source.document, options)
    history = document.state.history
    plan.check_position(document, number - 1)
    first_source = _first_source(document, number - 1, options)
    met = document
    if first_source is not None:  # its columns are those of an earlier layer
        walk = Walk(document, first_source)
        for position in range(1, number - 1):
            walk.run(position, catalogue.step_of(history[position]), source.progress)
        met = walk.document
    step = _with_settings(met, catalogue.step_of(history[number - 1]), settings)
    _carry_out(source, plan.to_change(document, number - 1, step), options, first_source)


def remove(source: Source, number: int, options: RevisingOptions) -> None:
    """Take out the step of that number."""
    planned = plan.to_remove(_with_files(source.document, options), number - 1)
    _carry_out(source, planned, options, _first_source(source.document, number - 1, options))


def update(source: Source, options: RevisingOptions) -> None:
    """Run again what is out of date, and what takes one of the `files`."""
    document = _with_files(source.document, options)
    pairs = enumerate(zip(source.document.state.history, document.state.history, strict=True))
    renewed = {position: catalogue.step_of(new) for position, (old, new) in pairs if new is not old}
    planned = plan.to_update(document, renewed)
    if not planned.run:
        source.notify("Nothing that can run again is out of date.")
    _carry_out(
        source, planned, options, _first_source(document, min(renewed, default=len(document.state.history)), options)
    )


def typed_settings(texts: Names | Mapping[str, object] | None) -> dict[str, object]:
    """Settings from `KEY=VALUE`, where a value may be `none`, `true`, `false`, or a list or a mapping in JSON."""
    if isinstance(texts, Mapping):
        return dict(texts)
    settings: dict[str, object] = {}
    for text in map(str, as_list(texts or ())):
        key, sign, value = text.partition("=")
        if not sign:
            raise GeomatchError(f"“{text}” gives no value. Write it as KEY=VALUE, such as k=5.")
        key = key.strip().replace("-", "_").replace(" ", "_")
        settings[key] = {"none": None, "true": True, "false": False}.get(value.lower(), value)
        if value.startswith(("[", "{")):
            with suppress(ValueError):
                settings[key] = json.loads(value)
    return settings


def _with_settings(document: Document, step: Step, settings: Mapping[str, object]) -> Step:
    if step.kind == "unrecorded":
        raise GeomatchError("Too little of this step was recorded to change it.")
    deleted = {
        column: Column(f"{document.name(column)} (deleted {i})", Values(pa.nulls(len(document), pa.int32())))
        for i, column in enumerate(columns_in(step))
        if not document.has(column)
    }
    document = document.having(columns=document.columns | deleted)
    keywords: dict[str, object] = dict(step.keywords(document.name))
    if isinstance(method := settings.get("method"), str):
        taken = method_named(method).parameters()
        keywords = {key: value for key, value in keywords.items() if key not in PARAMETERS or key in taken}
    keywords |= {key: unwrapped(value) for key, value in settings.items()}
    sources = {known.name: known for known in parts_of(step, Attachment)}
    changed = type(step).from_keywords(document, keywords)
    return with_parts(changed, Attachment, lambda new: sources.get(new.name, new) if new.source is None else new)


def _with_files(document: Document, options: RevisingOptions) -> Document:
    """Each file goes to the steps that took one of its name, or else to the only join."""
    history = list(document.state.history)
    given = options.get("files")
    for file in given if isinstance(given, list | tuple) else [] if given is None else [given]:
        new = Attachment.of(unwrapped(file))
        taken = [(at, old) for at, entry in enumerate(history) for old in parts_of(entry.step, Attachment) if at]
        joins = [(at, old) for at, old in taken if isinstance(history[at].step, Join)]
        fitting = [(at, old) for at, old in taken if old.name == new.name] or (joins if len(joins) == 1 else [])
        if not fitting:
            names = listed(old.name for _, old in taken) or "none"
            raise GeomatchError(f"No step took a file called {new.name}. The files are: {names}.")
        for at, old in fitting:
            history[at] = replace(history[at], step=_attaching(catalogue.step_of(history[at]), old, new))
    return document.having(history=tuple(history))


def _attaching(step: Step, old: Attachment, new: Attachment) -> Step:
    return with_parts(step, Attachment, lambda known: new if known == old else known)


def _carry_out(source: Source, planned: plan.Plan, options: RevisingOptions, first_source: Document | None) -> None:
    revision = Revision(planned, first_source)
    for number in map(str, as_list(options.get("drop") or ())):
        if not number.isdecimal() or int(number) - 1 not in planned.steps:
            raise GeomatchError(f"There is no step {number} to leave out.")
        revision.dropped.add(int(number) - 1)
    revision.chosen = _choices(as_list(options.get("choose") or ()))
    revision.run(source.progress)
    source.become(revision.applied_to(planned.document))
    for note in revision.account():
        source.notify(note)


def _first_source(document: Document, position: int, options: RevisingOptions) -> Document | None:
    """The source, if the step at `position` ran on rows that have been replaced since."""
    history = document.state.history
    first = catalogue.first_on_these_rows(history)
    if position >= first:
        return None
    if (data := options.get("source")) is None:
        replacing = plan.numbered(history, first - 1)
        raise GeomatchError(f"{replacing} replaced the rows of that step. Name the source again, with `source=`.")
    opening = history[0]
    reading = catalogue.step_of(opening).keywords(opening.name)
    return load(data, original=True, **reading).document  # type: ignore[arg-type]


def _choices(texts: Sequence[object]) -> dict[tuple[str, str], str]:
    chosen = {}
    for text in map(str, texts):
        old, _, new = text.rpartition("=")
        column, _, label = old.rpartition(":")
        if not column:
            raise GeomatchError(f"“{text}” chooses no cluster. Write it as COLUMN:OLD=NEW, such as CL:2=4.")
        chosen[column, label] = new
    return chosen
