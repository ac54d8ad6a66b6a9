"""The types of resource that Praxis reads."""

from typing import get_args

from sync.fhir import (
    clinical,
    contacts,
    following,
    goals,
    medications,
    people,
    results,
    visits,
    writings,
)

Known = (
    people.Patient
    | visits.Encounter
    | visits.Appointment
    | writings.Communication
    | writings.DocumentReference
    | clinical.Condition
    | clinical.AllergyIntolerance
    | clinical.Immunization
    | clinical.Procedure
    | clinical.ServiceRequest
    | goals.Goal
    | results.Observation
    | results.DiagnosticReport
    | medications.Medication
    | medications.MedicationRequest
    | medications.MedicationStatement
    | contacts.RelatedPerson
    | contacts.Consent
    | following.Task
    | following.Slot
    | following.MedicationDispense
)
KIND_OF_TYPE: dict[str, str] = {each.__name__: each.kind for each in get_args(Known)}
