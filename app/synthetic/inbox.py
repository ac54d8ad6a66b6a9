"""The ordinary run of portal messages, spread over the panel so that no two are alike."""

from app.synthetic.chart import Chart
from app.synthetic.people import ASIAN, Person

# One patient in this many has written lately.
_EVERY = 41

# Days ago, the message, and the nurse's reply if there has been one.
_MESSAGES = (
    (1, "Do I need to fast before my next blood test?", ""),
    (
        2,
        "Had a cold since Tuesday and the cough is keeping me up. No fever or chest pain, and I'm "
        "not short of breath. Anything I can take at night?",
        "",
    ),
    (5, "Could you send my vaccine record? I need it for work.", "It is in your portal now."),
    (1, "Hola doctora, desde ayer me arde al orinar. No tengo fiebre. ¿Me puede ver hoy?", ""),
    (1, "This insurance paperwork is killing me! Can someone sign the form I dropped off?", ""),
    (8, "I have a new pharmacy, the one on Maple Street.", "Thank you. We have updated it."),
    (1, "Chào bác sĩ, tôi muốn đổi lịch hẹn sang tuần sau được không?", ""),
    (
        2,
        "My father had a heart attack at 58, and my brother just got a stent. Is there a test I "
        "should have? I feel fine.",
        "",
    ),
    (4, "My insurance changed. Where do I send the new card?", "Bring it to your next visit."),
    (
        1,
        "Hi, I need to move my appointment because we'll be at my niece's wedding. Any morning the "
        "week after works. Also, probably nothing, but my left calf has been swolen and warm since "
        "we flew home on Sunday. Thanks!",
        "",
    ),
    (2, "Photo attached", ""),
    (3, "Is it too late in the season for a flu shot?", "Not at all. Walk in any afternoon."),
    (1, "My right knee has been aching for months. Could I get a referral for therapy?", ""),
    (2, "Thank you for fitting me in last time. Please tell the nurse she was wonderful.", ""),
    (9, "Can I get a copy of my last results?", "They are in your portal under Results."),
    (1, "I was billed twice for my last visit. Who do I talk to?", ""),
    (2, "itchy rash on both wrists for about a week, think its the new soap. what cream is ok", ""),
    (6, "Which shots do I need for a trip to Peru?", "Let us book a travel visit to go over it."),
)
# By patient number, those whose message above is not in English.
WRITERS = {
    4 * _EVERY: Person("Marisol", "Vega", "female", 34),
    7 * _EVERY: Person("Minh", "Tran", "male", 58, ASIAN),
}


def correspond(chart: Chart, number: int) -> None:
    turn, rest = divmod(number, _EVERY)
    if rest == 0 and 0 < turn <= len(_MESSAGES) and chart.person.age >= 18:
        ago, text, reply = _MESSAGES[turn - 1]
        chart.writes(ago, text, reply=reply)
