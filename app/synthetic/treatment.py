"""Puts an ordinary adult's illnesses on the problem list and treats them by the guidelines."""

from app.synthetic import codes, drugs
from app.synthetic.chart import Chart
from app.synthetic.drugs import Drug
from app.synthetic.elements import Json
from app.synthetic.history import History
from app.synthetic.measures import creatinine_for
from app.synthetic.record import YEAR

_RAS_INHIBITORS = (
    (drugs.LISINOPRIL_10, drugs.LISINOPRIL_20),
    (drugs.LOSARTAN_50, drugs.LOSARTAN_100),
)
_AMLODIPINE = (drugs.AMLODIPINE_5, drugs.AMLODIPINE_10)


class Treatment:
    """Drugs change only at earlier visits, so the latest results always reflect them."""

    def __init__(self, chart: Chart, history: History, visits: list[int]) -> None:
        self.chart, self.history, self.visits = chart, history, visits
        self.dice, self.usual = chart.dice, chart.body.usual
        # Someone overdue for a visit has had refills by phone.
        self.renewed = visits[0] if visits[0] < 350 else chart.weekday(visits[0] % 300 + 20)

    def write(self) -> None:
        history = self.history
        if history.kidney_disease:
            self.kidney_disease()
        if history.hypertension:
            self.hypertension()
        if history.type_1:
            self.type_1_diabetes()
        elif history.diabetes:
            self.type_2_diabetes()
        self.heart_disease()
        self.cholesterol()
        self.everyday_illnesses()

    def kidney_disease(self) -> None:
        person = self.chart.person
        self.diagnose(codes.CKD_3A)
        self.usual["creatinine"] = creatinine_for(
            self.dice.between(48, 54), person.age, person.female
        )
        self.usual["urea"] += 6
        if self.dice.chance(0.4):
            self.usual["uacr"] = self.dice.between(45, 80)

    def hypertension(self) -> None:
        history, dice = self.history, self.dice
        since = self.diagnose(codes.HYPERTENSION)
        above_goal = dice.chance(0.38)
        self.usual["systolic"] = dice.around(144 if above_goal else 122, 7)
        self.usual["diastolic"] = dice.around(84 if above_goal else 74, 5)
        protects = history.diabetes or history.kidney_disease or history.heart_failure
        could_conceive = self.chart.person.female and self.chart.person.age < 45
        if could_conceive or not (protects or dice.chance(0.65)):
            self.titrate(*_AMLODIPINE, since)
            return
        self.titrate(*dice.pick(_RAS_INHIBITORS), since)
        if not history.heart_failure and dice.chance(0.35):
            self.prescribe(dice.pick((drugs.AMLODIPINE_5, drugs.THIAZIDE)), since=since - 60)

    def type_1_diabetes(self) -> None:
        since = self.dice.whole(6, 15) * YEAR
        self.chart.has(codes.TYPE_1_DIABETES, since=since)
        self.usual |= {"a1c": self.dice.around(7.2, 0.6), "glucose": 150}
        self.prescribe(drugs.GLARGINE, drugs.LISPRO, drugs.GLUCAGON, since=since)

    def type_2_diabetes(self) -> None:
        history, dice = self.history, self.dice
        since = self.diagnose(codes.TYPE_2_DIABETES)
        a1c = dice.around(8.3, 0.4) if dice.chance(0.38) else dice.around(6.7, 0.6)
        self.usual |= {"a1c": a1c, "glucose": 28.7 * a1c - 60}
        if history.kidney_disease:
            self.prescribe(drugs.METFORMIN_500, since=since)
        else:
            self.titrate(drugs.METFORMIN_500, drugs.METFORMIN_1000, since)
        if history.heart_failure:  # Its own treatment includes empagliflozin.
            return
        if history.kidney_disease or history.coronary_disease:
            self.prescribe(drugs.EMPAGLIFLOZIN, since=self.visits[1])
        elif dice.chance(0.3):
            self.prescribe(
                dice.pick((drugs.DULAGLUTIDE, drugs.EMPAGLIFLOZIN)), since=self.visits[1]
            )

    def heart_disease(self) -> None:
        history = self.history
        onsets = []
        if history.heart_failure:
            onsets.append(self.heart_failure())
        if history.fibrillation:
            onsets.append(self.diagnose(codes.ATRIAL_FIBRILLATION))
            self.prescribe(self.apixaban(), since=onsets[-1])
        if onsets:
            self.prescribe(drugs.METOPROLOL, since=max(onsets))

    def heart_failure(self) -> int:
        reduced = self.dice.chance(0.45)
        since = self.diagnose(
            codes.SYSTOLIC_HEART_FAILURE if reduced else codes.DIASTOLIC_HEART_FAILURE
        )
        self.chart.measured(since, lvef=self.dice.around(34 if reduced else 58, 5))
        self.prescribe(drugs.FUROSEMIDE_20, since=since)
        self.prescribe(drugs.EMPAGLIFLOZIN, since=self.visits[-1])
        if reduced and not self.history.kidney_disease and self.chart.person.age < 80:
            self.prescribe(drugs.SPIRONOLACTONE, since=since)
        return since

    def apixaban(self) -> Drug:
        """The labeled dose. Set points move clear of its limits, so that noise cannot cross one."""
        light = self.usual["weight"] <= 60
        self.usual["weight"] += -2 if light else 2
        self.usual["creatinine"] = min(self.usual["creatinine"], 1.4)
        return drugs.APIXABAN_2_5 if light and self.chart.person.age >= 80 else drugs.APIXABAN_5

    def cholesterol(self) -> None:
        history, dice = self.history, self.dice
        at_risk = history.kidney_disease or (history.diabetes and self.chart.person.age >= 40)
        if history.coronary_disease:
            since = self.diagnose(codes.CORONARY_DISEASE)
            self.usual["ldl"] = dice.around(70, 22)
            self.prescribe(drugs.ATORVASTATIN_80, since=since)
            if not history.fibrillation:
                self.chart.buys(drugs.ASPIRIN, since, confirmed=self.renewed)
        elif history.hyperlipidemia or (at_risk and dice.chance(0.85)):
            since = self.diagnose(codes.HYPERLIPIDEMIA)
            self.usual["ldl"] = dice.around(80, 18)
            self.prescribe(dice.pick((drugs.ATORVASTATIN_20, drugs.ROSUVASTATIN_10)), since=since)

    def everyday_illnesses(self) -> None:
        history, dice = self.history, self.dice
        if history.prediabetes:
            self.diagnose(codes.PREDIABETES)
            self.usual |= {"a1c": dice.around(6, 0.12), "glucose": 106}
        if history.hypothyroidism:
            since = self.diagnose(codes.HYPOTHYROIDISM)
            self.titrate(drugs.LEVOTHYROXINE_50, drugs.LEVOTHYROXINE_75, since)
        if history.asthma:
            inhaler = dice.pick((drugs.ALBUTEROL, drugs.BUDESONIDE_FORMOTEROL))
            self.prescribe(inhaler, since=self.diagnose(codes.ASTHMA))
        if history.depression:
            antidepressant = dice.pick((drugs.SERTRALINE, drugs.ESCITALOPRAM))
            self.prescribe(antidepressant, since=self.diagnose(codes.DEPRESSION))
        if history.reflux:
            since = self.diagnose(codes.REFLUX)
            self.chart.buys(dice.pick((drugs.OMEPRAZOLE, drugs.FAMOTIDINE)), since, self.renewed)
        if self.chart.body.bmi >= 33:
            self.diagnose(codes.OBESITY)

    def diagnose(self, problem: Json) -> int:
        """Lists a problem that began before the visits on record, and says when."""
        years = min(10, self.chart.person.age // 8)
        since = self.chart.weekday(self.visits[-1] + self.dice.whole(120, years * YEAR))
        self.chart.has(problem, since=since)
        return since

    def prescribe(self, *chosen: Drug, since: int) -> None:
        self.chart.takes(*chosen, since=since, renewed=self.renewed)

    def titrate(self, low: Drug, high: Drug, since: int) -> None:
        if len(self.visits) == 1 or self.dice.chance(0.7):
            self.prescribe(low, since=since)
            return
        raised = self.dice.pick(self.visits[1:])
        self.chart.took(low, since, until=raised)
        self.prescribe(high, since=raised)
