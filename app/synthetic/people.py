"""Who the patients are. Any likeness to a real person is chance."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache

from app.synthetic.dice import Dice
from app.synthetic.elements import NURSE_PRACTITIONER, PHYSICIAN, US_CORE, Json, hl7

WHITE = ("2106-3", "White")
BLACK = ("2054-5", "Black or African American")
ASIAN = ("2028-9", "Asian")


@dataclass(frozen=True)
class Person:
    given: str
    family: str
    sex: str
    age: int
    race: tuple[str, str] = WHITE

    @property
    def female(self) -> bool:
        return self.sex == "female"


def _names(text: str) -> list[str]:
    return text.split()


_OLDER = {
    "female": _names("""Barbara Brenda Carol Cheryl Cynthia Deborah Denise Diane Donna Elaine Ellen
        Frances Gail Gloria Helen Irene Janet Joan Joyce Judith Karen Kathleen Laura Linda Lois
        Lorraine Marcia Marilyn Nancy Pamela Patricia Paula Rita Ruth Sandra Sharon Susan"""),
    "male": _names("""Alan Arthur Bruce Carl Charles Clarence Craig Curtis Dale David Dennis Donald
        Douglas Edward Eugene Frank Gary George Gerald Glenn Gregory Howard James Keith Kenneth
        Larry Leonard Mark Paul Philip Ralph Richard Robert Roger Ronald Steven Wayne"""),
}
_YOUNGER = {
    "female": _names("""Abigail Alexis Alicia Amanda Amber Ashley Brianna Brooke Caitlin Chloe
        Claire Danielle Emily Emma Erin Grace Hannah Heather Imani Jasmine Jennifer Jessica Kayla
        Kelsey Lauren Leah Maya Megan Melissa Morgan Naomi Natalie Nicole Olivia Rachel Sarah"""),
    "male": _names("""Aaron Adam Andre Andrew Austin Benjamin Brandon Brian Caleb Cameron Connor
        Daniel Darius Derek Dylan Elijah Eric Ethan Evan Ian Isaac Jacob Jason Jordan Joshua Justin
        Kevin Kyle Liam Marcus Matthew Nathan Noah Owen Ryan Sean Trevor Tyler"""),
}
_EUROPEAN = _names("""Abbott Anderson Baker Barnes Bauer Becker Bergstrom Brennan Burke Caruso
    Chandler Clark Cohen Collins Conway Dawson DeLuca Donovan Doyle Dubois Ellis Erickson Farrell
    Fischer Fitzgerald Fletcher Foster Gallagher Goldberg Graham Hansen Hartman Hayes Hoffman Holt
    Hughes Ivanov Jensen Kaplan Keller Kowalski Kramer Larson Lindgren Lombardi MacDonald Marino
    McCarthy Meyer Miller Moore Murphy Nelson Novak O'Brien O'Connell Olson Palmer Pappas Parker
    Peterson Quinn Reed Reynolds Romano Russo Sawyer Schmidt Schultz Shapiro Snyder Sullivan
    Thompson Wagner Walsh Weaver Weber Wheeler Yoder Zimmerman""")
_AFRICAN_AMERICAN = _names("""Banks Battle Bell Booker Brooks Bryant Carter Coleman Dixon Dorsey
    Freeman Gaines Grant Harris Hawkins Jackson Jefferson Jenkins Johnson Mensah Mosley Okafor
    Pierre Robinson Simmons Thomas Walker Washington Williams""")
_HISPANIC = {
    "female": _names("Adriana Ana Carmen Daniela Elena Gabriela Inés Lucía María Marisol Rosa"),
    "male": _names("Alejandro Andrés Carlos Diego Eduardo Javier Jorge José Luis Miguel Rafael"),
    "family": _names("""Aguilar Álvarez Castillo Cruz Delgado Flores García Gómez Gutiérrez Herrera
        Jiménez López Medina Mendoza Morales Muñoz Ortiz Peña Ramírez Reyes Rivera Torres Vega"""),
}
_SOUTH_ASIAN = {
    "female": _names("Anjali Asha Deepa Kavita Meera Neha Priya Sunita"),
    "male": _names("Amit Anil Arjun Nikhil Rahul Ravi Sanjay Vikram"),
    "family": _names("Desai Gupta Iyer Joshi Mehta Nair Patel Rao Reddy Shah Sharma Singh"),
}
_EAST_ASIAN = _names("Chang Chen Choi Huang Kim Le Lin Liu Nguyen Park Pham Tanaka Tran Wang Wu")

# The youngest and oldest age of each band, repeated by its share of the panel in fiftieths.
_AGE_BANDS = (
    [(2, 17)] * 3
    + [(18, 29)] * 10
    + [(30, 39)] * 10
    + [(40, 49)] * 9
    + [(50, 64)] * 9
    + [(65, 79)] * 7
    + [(80, 92)] * 2
)


def someone(dice: Dice) -> Person:
    age = dice.whole(*dice.pick(_AGE_BANDS))
    sex = "female" if dice.chance(0.53) else "male"
    given = dice.pick((_OLDER if age >= 55 else _YOUNGER)[sex])
    if dice.chance(0.16):
        return Person(dice.pick(_HISPANIC[sex]), dice.pick(_HISPANIC["family"]), sex, age)
    if dice.chance(0.03):
        given, family = dice.pick(_SOUTH_ASIAN[sex]), dice.pick(_SOUTH_ASIAN["family"])
        return Person(given, family, sex, age, ASIAN)
    if dice.chance(0.05):
        return Person(given, dice.pick(_EAST_ASIAN), sex, age, ASIAN)
    if dice.chance(0.16):
        return Person(given, dice.pick(_AFRICAN_AMERICAN), sex, age, BLACK)
    return Person(given, dice.pick(_EUROPEAN), sex, age)


def speaks_spanish(person: Person) -> bool:
    return person.family in _HISPANIC["family"]


def birth_date(person: Person, today: date, dice: Dice) -> date:
    return today - timedelta(int(person.age * 365.25) + dice.whole(20, 345))


def demographics(person: Person, number: int, born: date) -> Json:
    mrn = {"type": hl7("v2-0203", "MR"), "system": "urn:praxis:demo:mrn"}
    return {
        "extension": [_race(*person.race)],
        "identifier": [{**mrn, "value": f"DEMO-{number:05}"}],
        "active": True,
        "name": [{"use": "official", "family": person.family, "given": [person.given]}],
        "telecom": [{"system": "phone", "value": f"614-555-01{number % 100:02}", "use": "home"}],
        "gender": person.sex,
        "birthDate": born.isoformat(),
        "generalPractitioner": [PHYSICIAN if number % 3 else NURSE_PRACTITIONER],
    }


@cache
def _race(code: str, display: str) -> Json:
    category = {"system": "urn:oid:2.16.840.1.113883.6.238", "code": code, "display": display}
    return {
        "url": US_CORE + "StructureDefinition/us-core-race",
        "extension": [
            {"url": "ombCategory", "valueCoding": category},
            {"url": "text", "valueString": display},
        ],
    }
