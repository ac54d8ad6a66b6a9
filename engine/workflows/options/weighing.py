"""One drug tried on one chart, by the same gates and the same vetting as the card's own steps."""

from engine.findings.evidence import cite
from engine.findings.steps import DRUG_VERBS, Step, Verb, start
from engine.findings.verdicts import Deferral, Deferred, Evidence, Finding, Status, Tier, Unknown
from engine.reconcile import starts
from engine.reconcile.table import Table, ingredients
from engine.rules.circumstances import exclude_hospice
from engine.rules.starting import bar
from engine.terminology import DRUG, DrugClass
from engine.text import listed, sentence
from engine.workflows.options.topics import Option
from engine.workflows.paper import Line, Mark
from engine.workflows.workflow import Request

# Any rule that starts a drug for benefit: all that the vetting asks of it is its aim.
_FOR_BENEFIT = "cv-statin-primary"


class Weighing:
    def __init__(self, request: Request, option: Option, need: tuple[Evidence, ...]) -> None:
        """`need` is the evidence that the patient has the condition."""
        self._request, self._chart, self._option, self._need = request, request.chart, option, need
        self._doubts = len(self._chart.doubts)

    def outcome(self) -> Line:
        self._chart.seen = []
        try:
            return self._taken() or self._by_gate() or self._by_rule() or self._by_vetting()
        except Unknown as gap:
            return self._say("cannot tell", Mark.UNSURE, str(gap))

    def _say(self, state: str, mark: Mark, why: str, *evidence: Evidence) -> Line:
        cited = tuple(dict.fromkeys(evidence or cite(self._chart.seen[-1:]) or self._need))
        return Line(f"{sentence(self._option.drugs.name)}: {state}", cited, sentence(why), mark)

    def _asked(self, *verbs: Verb) -> list[tuple[Finding, Step]]:
        """What the card's findings advise about these drugs."""
        return [
            (finding, step)
            for finding in self._request.open
            for step in finding.steps
            if step.verb in verbs and ingredients(step) & self._option.drugs.ingredients
        ]

    def _taken(self) -> Line | None:
        option = self._option
        taken = self._chart.all_taking(option.drugs)
        if not taken:
            other = self._chart.taking(option.like) if option.like else None
            return (
                self._say("not needed", Mark.NONE, f"Takes {other} in its place") if other else None
            )
        state, mine = f"taking {listed(taken)}", {n for m in taken for n in m.drug.ingredients}
        for finding, step in self._asked(*DRUG_VERBS - {Verb.START}):
            if mine & ingredients(step):
                why = f"On the card: {step}"
                return self._say(state, Mark.ALERT, why, *cite(taken), *finding.evidence)
        for step in self._request.approved:
            if step.verb in DRUG_VERBS - {Verb.START} and mine & ingredients(step):
                return self._say(state, Mark.ALERT, f"Approved: {step}", *cite(taken))
        return self._say(state, Mark.TAKING, "", *cite(taken))

    def _by_gate(self) -> Line | None:
        for gate in filter(None, [exclude_hospice, self._option.gate]):
            if isinstance(barred := bar(self._chart, gate), Deferred):
                return self._say("not now", Mark.WAIT, f"{barred}. Wait until {barred.until}")
            if barred:
                return self._say("ruled out", Mark.NO, str(barred))
        self._chart.seen = []
        return None

    def _by_rule(self) -> Line | None:
        verdicts = (v for v in self._request.assessed.verdicts if v.rule == self._option.rule)
        verdict = next(verdicts, None)
        if verdict is None or verdict.status is Status.FIRED:
            return None
        if verdict.status is Status.UNKNOWN:
            raise Unknown(verdict.reason)
        for held in verdict.deferrals:
            why = f"{held.reason}. Wait until {held.until}"
            return self._say("not now", Mark.WAIT, why, *verdict.evidence)
        if verdict.status is Status.EXCLUDED:
            return self._say("ruled out for this use", Mark.NO, verdict.reason, *verdict.evidence)
        why = "The chart does not meet the rule's criteria for it"
        return self._say("not called for", Mark.NONE, why, *verdict.evidence)

    def _kinds(self) -> list[DrugClass]:
        """As narrow as the option's own rule made it."""
        option = self._option
        for verdict in (v for v in self._request.assessed.verdicts if v.rule == option.rule):
            for step in (s for f in verdict.findings for s in f.steps if s.verb is Verb.START):
                if ingredients(step) & option.drugs.ingredients:
                    return [DRUG[key] for key in step.targets]
        return option.among(self._chart) if option.among else [option.drugs]

    def _by_vetting(self) -> Line:
        request, chart, kinds = self._request, self._chart, self._kinds()
        for finding, step in self._asked(Verb.START):
            why = f"{self._option.trade}. On the card: {step}"
            return self._say("advised", Mark.YES, why, *finding.evidence)
        # As the rules made them, because a card keeps only the steps that are actions.
        others = [finding for each in request.assessed.verdicts for finding in each.findings]
        trial = Finding(
            _FOR_BENEFIT,
            Tier.ROUTINE,
            "",
            "",
            self._need,
            (start(*kinds),),
            chart.today,
            0,
            "trial",
        )
        table = Table(chart, request.book, [trial], others)
        starts.vet(table)
        steps = [step.text for _, step in table.steps(Verb.START)]
        if not steps:
            return self._held_back(table.deferrals[0], others, kinds)
        for critical in (each for each in request.pressing if each.tier is Tier.CRITICAL):
            return self._say(
                "not now", Mark.WAIT, "The critical finding comes first", *critical.evidence
            )
        if len(chart.doubts) > self._doubts:
            raise Unknown(chart.doubts[-1])
        narrowed = (
            f"If chosen: {each}" for each in steps if each != start(self._option.drugs).text
        )
        why = ". ".join([self._option.trade, *narrowed])
        return self._say("nothing found against it", Mark.OPEN, why, *self._need)

    def _held_back(self, held: Deferral, others: list[Finding], kinds: list[DrugClass]) -> Line:
        for cause in (each for each in others if each.headline == held.reason):
            why = f"{held.reason}. Wait until {held.until}"
            return self._say("not now", Mark.WAIT, why, *cause.evidence)
        rules = self._request.book.contraindications
        flags = starts.flagged(self._chart, kinds[0].ingredients, rules)
        real = (e for each in flags for e in each.evidence if not e.source.startswith("Proposal/"))
        return self._say("ruled out", Mark.NO, held.reason, *real)
