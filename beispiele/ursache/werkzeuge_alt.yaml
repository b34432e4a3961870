- name: delete_event
  description: Delete an event.
  parameters:
    type: object
    properties: {event_id: {type: string}}
    required: [event_id]
- name: move_event
  description: Move an event by some minutes. Negative is earlier.
  parameters:
    type: object
    properties: {event_id: {type: string}, shift_min: {type: integer}}
    required: [event_id, shift_min]
- name: search_contacts
  description: Find contacts by name.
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
