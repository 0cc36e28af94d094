"""What each cluster is like, and how much the clusters explain of other variables."""

from collections.abc import Sequence
from dataclasses import dataclass

from geomatch.analysis.outcomes import Outcomes
from geomatch.analysis.profiles import OVERALL, STATISTICS, Profile
from geomatch.core.formatting import decimals, heading_of
from geomatch.core.tables import Field, Result, Table, label_field
from geomatch.results.chance import BAND, level_fields

BOX_FIGURES = "lows", "first_quartiles", "medians", "third_quartiles", "highs"


@dataclass(frozen=True)
class ProfileResult(Result):
    profile: Profile
    outcomes: Outcomes | None = None

    def tables(self) -> list[Table]:
        profile = self.profile
        tables = [_figure_table("profiles", profile, tuple(STATISTICS))]
        if profile.variables:
            tables += [statistic_table(profile, statistic, title) for statistic, title in STATISTICS.items()]
        tables.append(share_table(profile))
        if self.outcomes and self.outcomes.explained:
            tables += outcome_tables(self.outcomes)
        return tables

    def text(self) -> list[str | Table]:
        profile = self.profile
        blocks: list[str | Table] = [Table("clusters", _cluster_fields(profile))]
        for statistic, title in STATISTICS.items() if profile.variables else ():
            blocks += ["", statistic_table(profile, statistic, title, brief=True)]
        if self.outcomes and self.outcomes.explained:
            blocks += ["", _outcome_means(self.outcomes, brief=True), ""]
            titled = zip(self.outcomes.profile.variable_titles, self.outcomes.explained.values(), strict=True)
            blocks += [f"{title}: {explained.text}" for title, explained in titled]
            blocks += filter(None, [self.outcomes.allowance])
        return blocks

    def facts(self) -> dict[str, object]:
        """An outcome's means, medians and spreads are lists in the clusters' order."""
        profile = self.profile
        sizes = profile.sizes
        figures = {statistic: profile.figures(statistic).tolist() for statistic in STATISTICS}

        def row(i: int) -> dict[str, object]:
            by_variable = {key: dict(zip(profile.variables, rows[i], strict=True)) for key, rows in figures.items()}
            weight = None if profile.totals is None else float(profile.totals[i])
            return {"size": int(sizes[i]), "weight": weight, **by_variable}

        clusters = [
            {"label": label, "description": profile.descriptions[i] if profile.variables else None, **row(i)}
            for i, label in enumerate(profile.labels.values)
        ]
        return {
            "indicator": profile.name,
            "weight_by": profile.weighting,
            "overall": row(-1),
            "clusters": clusters,
            "outcomes": _outcome_facts(self.outcomes) if self.outcomes else {},
        }

    def saved(self, variables: Sequence[str], output: str) -> str:
        return f"Saved {output}."


def _cluster_fields(profile: Profile) -> list[Field]:
    """The name, size and description of each cluster, and then of all."""
    fields = [label_field(profile.title, [*profile.cluster_names, OVERALL]), Field("Rows", profile.sizes.tolist())]
    if profile.totals is not None:
        fields.append(Field(f"Sum of {profile.weighting_title}", profile.totals.tolist()))
    if profile.variables:
        fields.append(Field("Description", [*profile.descriptions, None], words=True))
    return fields


def _figure_table(name: str, profile: Profile, statistics: Sequence[str]) -> Table:
    """A row for each cluster and for all, with these statistics of each variable."""
    figures = [
        Field(f"{variable} {statistic.removesuffix('s').replace('_', ' ')}", values)
        for statistic in statistics
        for variable, values in zip(profile.variable_titles, profile.figures(statistic).T.tolist(), strict=True)
    ]
    return Table(name, [*_cluster_fields(profile), *figures])


def box_table(profile: Profile) -> Table:
    """The whiskers, quartiles and median of each variable in each cluster."""
    return _figure_table("boxes", profile, BOX_FIGURES)


def share_table(profile: Profile) -> Table:
    """Each cluster's share and what sets it apart, which its name then need not repeat."""
    masses = profile.sizes if profile.totals is None else profile.totals
    share = f"Share of {profile.weighting_title}" if profile.weighting else "Share"
    names = profile.cluster_names
    fields = [
        Field("Rows", profile.sizes.tolist()),
        Field(share, (masses / (masses[-1] or 1)).tolist(), "{:.1%}".format),
    ]
    if profile.variables:
        names = [
            label if profile.is_named_by_description(code) else names[code]
            for code, label in enumerate(profile.labels.texts)
        ]
        fields.append(Field("What sets it apart", [*profile.descriptions, None], words=True))
    return Table("shares", [label_field("Cluster", [*names, OVERALL]), *fields])


def statistic_table(profile: Profile, statistic: str, title: str, brief: bool = False) -> Table:
    """One statistic, with a row for each variable and a field for each cluster. `brief` shortens long names."""
    headings = [heading_of(name) if brief else name for name in profile.cluster_names]
    by_cluster = map(Field, [*headings, OVERALL], profile.figures(statistic).tolist())
    return Table(title.lower(), [label_field(title + profile.weighted, profile.variable_titles), *by_cluster])


def outcome_tables(outcomes: Outcomes) -> list[Table]:
    """Each outcome's R² beside its chance level, and then its means."""
    explained = outcomes.explained.values()
    fields = [
        label_field("Outcome", outcomes.profile.variable_titles),
        Field("R²", [outcome.r2 for outcome in explained], decimals),
        *level_fields([outcome.level for outcome in explained], [outcome.reason for outcome in explained]),
    ]
    note = (
        "R² is the share of an outcome's variance that lies between the clusters. "
        f"{BAND} of the R² that chance would give."
    )
    note = f"{note} {outcomes.allowance}".strip()
    return [Table("outcomes", fields, f"Outcomes{outcomes.profile.weighted}", note), _outcome_means(outcomes)]


def _outcome_means(outcomes: Outcomes, brief: bool = False) -> Table:
    return statistic_table(outcomes.profile, "means", "Means of the outcomes", brief)


def _outcome_facts(outcomes: Outcomes) -> dict[str, object]:
    facts: dict[str, object] = {}
    for name, explained in outcomes.explained.items():
        summary = outcomes.profile.variables[name]
        figures = {statistic: getattr(summary, statistic)[:-1].tolist() for statistic in STATISTICS}
        facts[name] = {**explained.figures(), "no_chance": explained.reason or None, **figures}
    return facts
