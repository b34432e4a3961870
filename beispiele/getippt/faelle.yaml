- question: Cancel the event t-105.
  expected: delete_event(event_id="t-105")
- question: Move t-103 half an hour later.
  expected: move_event(event_id="t-103", shift_min=30)
- question: Add Café Anker as a contact.
  expected: create_contact(name="Café Anker")
- question: Do we know Werft Nordkai?
  expected: search_contacts
- question: Thanks, that is all.
  expected: []
