- name: delete_event
  description: Remove an event for good. Use with care.
  parameters:
    type: object
    properties: {event_id: {type: string}}
    required: [event_id]
- name: move_event
  description: Reschedule an event.
  parameters:
    type: object
    properties: {event_id: {type: string}, shift_min: {type: integer}}
    required: [event_id, shift_min]
- name: search_contacts
  description: Look up people and companies.
  parameters:
    type: object
    properties: {query: {type: string}}
    required: [query]
- name: create_contact
  description: Create a contact.
  parameters:
    type: object
    properties: {name: {type: string}}
    required: [name]
