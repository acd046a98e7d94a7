openapi: 3.0.3
info:
  title: Splitsight
  version: '1'
  description: Make a key on your team's page, and give it under Authorize to try
    a call.
paths:
  /api/v1/deliveries/:
    get:
      operationId: deliveries_list
      description: The messages of the last 30 days, with every attempt. These take
        an owner's key.
      parameters:
      - in: query
        name: cursor
        schema:
          type: string
          minLength: 1
          pattern: ^-?[0-9]{1,18}(\.[0-9]{1,30})?(_-?[0-9]{1,18}(\.[0-9]{1,30})?)*$
        description: As given in `next`.
      - in: query
        name: limit
        schema:
          type: integer
          maximum: 500
          minimum: 1
          default: 100
      - in: query
        name: status
        schema:
          enum:
          - waiting
          - delivered
          - failed
          type: string
          x-spec-enum-id: afadd52b92d70a60
          minLength: 1
        description: |-
          * `waiting` - Waiting
          * `delivered` - Delivered
          * `failed` - Failed
      - in: query
        name: topic
        schema:
          enum:
          - job.finished
          - prediction.created
          - report.created
          - runner.overdue
          type: string
          x-spec-enum-id: 00e52384c75b9886
          minLength: 1
        description: |-
          * `job.finished` - A job has finished or failed
          * `prediction.created` - There are new predictions
          * `report.created` - There is a new report
          * `runner.overdue` - A runner is overdue
      - in: query
        name: webhook
        schema:
          type: integer
          maximum: 9007199254740992
          minimum: 1
          format: int64
      tags:
      - deliveries
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedDeliveryList'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/deliveries/{delivery_id}/:
    get:
      operationId: deliveries_retrieve
      description: The messages of the last 30 days, with every attempt. These take
        an owner's key.
      parameters:
      - in: path
        name: delivery_id
        schema:
          type: integer
        required: true
      tags:
      - deliveries
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Delivery'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/deliveries/{delivery_id}/send-again/:
    post:
      operationId: deliveries_send_again
      description: The messages of the last 30 days, with every attempt. These take
        an owner's key.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: header
        name: If-Match
        schema:
          type: string
        description: The `ETag` of a `GET` of the row. If it has changed since, nothing
          is written.
      - in: path
        name: delivery_id
        schema:
          type: integer
        required: true
      tags:
      - deliveries
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Delivery'
          description: ''
        '412':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stale'
          description: It no longer has the ETag in `If-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/events/:
    get:
      operationId: events_list
      description: One year's meeting. It goes when its last race is deleted.
      parameters:
      - in: query
        name: cursor
        schema:
          type: string
          minLength: 1
          pattern: ^-?[0-9]{1,18}(\.[0-9]{1,30})?(_-?[0-9]{1,18}(\.[0-9]{1,30})?)*$
        description: As given in `next`.
      - in: query
        name: limit
        schema:
          type: integer
          maximum: 500
          minimum: 1
          default: 100
      tags:
      - events
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedEventList'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
    post:
      operationId: events_create
      description: One year's meeting. It goes when its last race is deleted.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      tags:
      - events
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/EventRequest'
        required: true
      security:
      - key: []
      - {}
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Event'
          description: ''
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/events/{event_id}/:
    get:
      operationId: events_retrieve
      description: One year's meeting. It goes when its last race is deleted.
      parameters:
      - in: path
        name: event_id
        schema:
          type: integer
        required: true
      tags:
      - events
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Event'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
    patch:
      operationId: events_partial_update
      description: One year's meeting. It goes when its last race is deleted.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: header
        name: If-Match
        schema:
          type: string
        description: The `ETag` of a `GET` of the row. If it has changed since, nothing
          is written.
      - in: path
        name: event_id
        schema:
          type: integer
        required: true
      tags:
      - events
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedEventRequest'
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Event'
          description: ''
        '412':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stale'
          description: It no longer has the ETag in `If-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/events/{event_id}/copy/:
    post:
      operationId: events_copy
      description: Copy it for next year. An event has one copy, and asking again
        gives that with 200.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: header
        name: If-Match
        schema:
          type: string
        description: The `ETag` of a `GET` of the row. If it has changed since, nothing
          is written.
      - in: path
        name: event_id
        schema:
          type: integer
        required: true
      tags:
      - events
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/CopyRequest'
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Event'
          description: ''
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Event'
          description: ''
        '412':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stale'
          description: It no longer has the ETag in `If-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/:
    get:
      operationId: races_list
      description: One distance of an event. Deleting one takes an owner's key.
      parameters:
      - in: query
        name: cursor
        schema:
          type: string
          minLength: 1
          pattern: ^-?[0-9]{1,18}(\.[0-9]{1,30})?(_-?[0-9]{1,18}(\.[0-9]{1,30})?)*$
        description: As given in `next`.
      - in: query
        name: event
        schema:
          type: integer
          maximum: 9007199254740992
          minimum: 1
          format: int64
      - in: query
        name: limit
        schema:
          type: integer
          maximum: 500
          minimum: 1
          default: 100
      - in: query
        name: name
        schema:
          type: string
          minLength: 1
      tags:
      - races
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedRaceList'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
    post:
      operationId: races_create
      description: One distance of an event. Deleting one takes an owner's key.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      tags:
      - races
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewRaceRequest'
        required: true
      security:
      - key: []
      - {}
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Race'
          description: ''
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/:
    get:
      operationId: races_retrieve
      description: One distance of an event. Deleting one takes an owner's key.
      parameters:
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - races
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Race'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
    patch:
      operationId: races_partial_update
      description: One distance of an event. Deleting one takes an owner's key.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: header
        name: If-Match
        schema:
          type: string
        description: The `ETag` of a `GET` of the row. If it has changed since, nothing
          is written.
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - races
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedRaceRequest'
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Race'
          description: ''
        '412':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stale'
          description: It no longer has the ETag in `If-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
    delete:
      operationId: races_destroy
      description: One distance of an event. Deleting one takes an owner's key.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: header
        name: If-Match
        schema:
          type: string
        description: The `ETag` of a `GET` of the row. If it has changed since, nothing
          is written.
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - races
      security:
      - key: []
      - {}
      responses:
        '204':
          description: No response body
        '412':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stale'
          description: It no longer has the ETag in `If-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/add-edition/:
    post:
      operationId: races_add_edition
      description: Let forecasts learn from an earlier edition, or match its points
        anew.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: header
        name: If-Match
        schema:
          type: string
        description: The `ETag` of a `GET` of the row. If it has changed since, nothing
          is written.
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - races
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/MatchedEditionRequest'
        required: true
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Race'
          description: ''
        '412':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stale'
          description: It no longer has the ETag in `If-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/attention/:
    get:
      operationId: attention_list
      description: The board's list for this race, the most urgent first. It is reordered
        as the race goes.
      parameters:
      - in: query
        name: at_seconds
        schema:
          type: number
          format: double
          maximum: 8640000
          minimum: 0
        description: Replay this long after the gun. By default now.
      - in: query
        name: cursor
        schema:
          type: string
          minLength: 1
          pattern: ^-?[0-9]{1,18}(\.[0-9]{1,30})?(_-?[0-9]{1,18}(\.[0-9]{1,30})?)*$
        description: As given in `next`.
      - in: query
        name: limit
        schema:
          type: integer
          maximum: 500
          minimum: 1
          default: 100
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      - in: query
        name: reason
        schema:
          enum:
          - needs_help
          - unaccounted
          - overdue
          - seen_after_drop
          - past_cutoff
          - overdue_in_doubt
          - uncertain
          - answered
          - slowing
          - video
          - check_asked
          - arrived_late
          - cutoff_at_risk
          - drop_chance
          - acknowledged
          type: string
          x-spec-enum-id: b3b746eefe5468ea
          minLength: 1
        description: |-
          Everyone with it, listed or not.

          * `needs_help` - needs_help
          * `unaccounted` - unaccounted
          * `overdue` - overdue
          * `seen_after_drop` - seen_after_drop
          * `past_cutoff` - past_cutoff
          * `overdue_in_doubt` - overdue_in_doubt
          * `uncertain` - uncertain
          * `answered` - answered
          * `slowing` - slowing
          * `video` - video
          * `check_asked` - check_asked
          * `arrived_late` - arrived_late
          * `cutoff_at_risk` - cutoff_at_risk
          * `drop_chance` - drop_chance
          * `acknowledged` - acknowledged
      tags:
      - attention
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedAttentionList'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/cameras/:
    get:
      operationId: cameras_list
      description: Films one place, on the way in or out. Posting the same place and
        name again edits it.
      parameters:
      - in: query
        name: cursor
        schema:
          type: string
          minLength: 1
          pattern: ^-?[0-9]{1,18}(\.[0-9]{1,30})?(_-?[0-9]{1,18}(\.[0-9]{1,30})?)*$
        description: As given in `next`.
      - in: query
        name: limit
        schema:
          type: integer
          maximum: 500
          minimum: 1
          default: 100
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - cameras
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedCameraList'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
    post:
      operationId: cameras_create
      description: Films one place, on the way in or out. Posting the same place and
        name again edits it.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - cameras
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/CameraRequest'
        required: true
      security:
      - key: []
      - {}
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Camera'
          description: ''
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/cameras/{camera_id}/:
    get:
      operationId: cameras_retrieve
      description: Films one place, on the way in or out. Posting the same place and
        name again edits it.
      parameters:
      - in: path
        name: camera_id
        schema:
          type: integer
        required: true
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - cameras
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Camera'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
    patch:
      operationId: cameras_partial_update
      description: Films one place, on the way in or out. Posting the same place and
        name again edits it.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: header
        name: If-Match
        schema:
          type: string
        description: The `ETag` of a `GET` of the row. If it has changed since, nothing
          is written.
      - in: path
        name: camera_id
        schema:
          type: integer
        required: true
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - cameras
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedCameraRequest'
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Camera'
          description: ''
        '412':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stale'
          description: It no longer has the ETag in `If-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/cameras/{camera_id}/take-splits/:
    post:
      operationId: cameras_take_splits
      description: Where a matched passage has no split, take the video's time, if
        its clock is checked.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: header
        name: If-Match
        schema:
          type: string
        description: The `ETag` of a `GET` of the row. If it has changed since, nothing
          is written.
      - in: path
        name: camera_id
        schema:
          type: integer
        required: true
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - cameras
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Taken'
          description: ''
        '412':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stale'
          description: It no longer has the ETag in `If-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/changes/:
    get:
      operationId: changes_list
      description: The race's audit trail, oldest first.
      parameters:
      - in: query
        name: cursor
        schema:
          type: string
          minLength: 1
          pattern: ^-?[0-9]{1,18}(\.[0-9]{1,30})?(_-?[0-9]{1,18}(\.[0-9]{1,30})?)*$
        description: As given in `next`.
      - in: query
        name: kind
        schema:
          enum:
          - split
          - details
          - match
          - model
          - permission
          - deletion
          type: string
          x-spec-enum-id: 717b03f2308a501d
          minLength: 1
        description: |-
          * `split` - Splits
          * `details` - Course and runners
          * `match` - Matches
          * `model` - Models
          * `permission` - Permissions
          * `deletion` - Deletions
      - in: query
        name: limit
        schema:
          type: integer
          maximum: 500
          minimum: 1
          default: 100
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      - in: query
        name: runner
        schema:
          type: integer
          maximum: 9007199254740992
          minimum: 1
          format: int64
      tags:
      - changes
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedChangeList'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/chips/:
    get:
      operationId: chips_list
      description: Whose each chip is. This counts before the bib that a feed gives.
      parameters:
      - in: query
        name: cursor
        schema:
          type: string
          minLength: 1
          pattern: ^-?[0-9]{1,18}(\.[0-9]{1,30})?(_-?[0-9]{1,18}(\.[0-9]{1,30})?)*$
        description: As given in `next`.
      - in: query
        name: limit
        schema:
          type: integer
          maximum: 500
          minimum: 1
          default: 100
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - chips
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedChipList'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/chips/bulk/:
    post:
      operationId: chips_bulk
      description: Chips that are not named stay as they are.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - chips
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ChipListRequest'
        required: true
      security:
      - key: []
      - {}
      responses:
        '204':
          description: No response body
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/clips/:
    get:
      operationId: clips_list
      description: One person's passage. Correcting its bib or point repeats no video
        work.
      parameters:
      - in: query
        name: bib
        schema:
          type: string
          minLength: 1
      - in: query
        name: cursor
        schema:
          type: string
          minLength: 1
          pattern: ^-?[0-9]{1,18}(\.[0-9]{1,30})?(_-?[0-9]{1,18}(\.[0-9]{1,30})?)*$
        description: As given in `next`.
      - in: query
        name: limit
        schema:
          type: integer
          maximum: 500
          minimum: 1
          default: 100
      - in: query
        name: point
        schema:
          type: integer
          maximum: 9007199254740992
          minimum: 1
          format: int64
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      - in: query
        name: recording
        schema:
          type: integer
          maximum: 9007199254740992
          minimum: 1
          format: int64
      - in: query
        name: runner
        schema:
          type: integer
          maximum: 9007199254740992
          minimum: 1
          format: int64
      - in: query
        name: state
        schema:
          enum:
          - working
          - asking
          - stopped
          - ready
          type: string
          x-spec-enum-id: 4e77b09d5d8e618b
          minLength: 1
        description: |-
          * `working` - working
          * `asking` - asking
          * `stopped` - stopped
          * `ready` - ready
      tags:
      - clips
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedClipList'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
    post:
      operationId: clips_create
      description: Post a video of one runner. The job that comes back ends with the
        prediction.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - clips
      requestBody:
        content:
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/NewClipRequest'
        required: true
      security:
      - key: []
      - {}
      responses:
        '202':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
          description: ''
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
        '507':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The server's disk is full.
        '503':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The file storage is down.
  /api/v1/races/{race_id}/clips/{clip_id}/:
    get:
      operationId: clips_retrieve
      description: One person's passage. Correcting its bib or point repeats no video
        work.
      parameters:
      - in: path
        name: clip_id
        schema:
          type: integer
        required: true
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - clips
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Clip'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
    patch:
      operationId: clips_partial_update
      description: One person's passage. Correcting its bib or point repeats no video
        work.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: header
        name: If-Match
        schema:
          type: string
        description: The `ETag` of a `GET` of the row. If it has changed since, nothing
          is written.
      - in: path
        name: clip_id
        schema:
          type: integer
        required: true
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - clips
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedClipRequest'
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Clip'
          description: ''
        '412':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stale'
          description: It no longer has the ETag in `If-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
    delete:
      operationId: clips_destroy
      description: One person's passage. Correcting its bib or point repeats no video
        work.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: header
        name: If-Match
        schema:
          type: string
        description: The `ETag` of a `GET` of the row. If it has changed since, nothing
          is written.
      - in: path
        name: clip_id
        schema:
          type: integer
        required: true
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - clips
      security:
      - key: []
      - {}
      responses:
        '204':
          description: No response body
        '412':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stale'
          description: It no longer has the ETag in `If-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/deletions/:
    get:
      operationId: deletions_list
      description: A deleted clip or raw recording. For 7 days an owner can restore
        it or purge it.
      parameters:
      - in: query
        name: cursor
        schema:
          type: string
          minLength: 1
          pattern: ^-?[0-9]{1,18}(\.[0-9]{1,30})?(_-?[0-9]{1,18}(\.[0-9]{1,30})?)*$
        description: As given in `next`.
      - in: query
        name: limit
        schema:
          type: integer
          maximum: 500
          minimum: 1
          default: 100
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - deletions
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedDeletionList'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/deletions/{deletion_id}/:
    get:
      operationId: deletions_retrieve
      description: A deleted clip or raw recording. For 7 days an owner can restore
        it or purge it.
      parameters:
      - in: path
        name: deletion_id
        schema:
          type: integer
        required: true
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - deletions
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Deletion'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
    delete:
      operationId: deletions_destroy
      description: A deleted clip or raw recording. For 7 days an owner can restore
        it or purge it.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: header
        name: If-Match
        schema:
          type: string
        description: The `ETag` of a `GET` of the row. If it has changed since, nothing
          is written.
      - in: path
        name: deletion_id
        schema:
          type: integer
        required: true
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - deletions
      security:
      - key: []
      - {}
      responses:
        '204':
          description: No response body
        '412':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stale'
          description: It no longer has the ETag in `If-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/deletions/{deletion_id}/restore/:
    post:
      operationId: deletions_restore
      description: It keeps its id, and its jobs run again.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: header
        name: If-Match
        schema:
          type: string
        description: The `ETag` of a `GET` of the row. If it has changed since, nothing
          is written.
      - in: path
        name: deletion_id
        schema:
          type: integer
        required: true
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - deletions
      security:
      - key: []
      - {}
      responses:
        '204':
          description: No response body
        '412':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stale'
          description: It no longer has the ETag in `If-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/drops/:
    get:
      operationId: drops_list
      description: A report that a runner has left the race. Deleting it restores
        the status before.
      parameters:
      - in: query
        name: cursor
        schema:
          type: string
          minLength: 1
          pattern: ^-?[0-9]{1,18}(\.[0-9]{1,30})?(_-?[0-9]{1,18}(\.[0-9]{1,30})?)*$
        description: As given in `next`.
      - in: query
        name: limit
        schema:
          type: integer
          maximum: 500
          minimum: 1
          default: 100
      - in: query
        name: place
        schema:
          type: integer
          maximum: 9007199254740992
          minimum: 1
          format: int64
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      - in: query
        name: runner
        schema:
          type: integer
          maximum: 9007199254740992
          minimum: 1
          format: int64
      tags:
      - drops
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedDropList'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
    post:
      operationId: drops_create
      description: A report that a runner has left the race. Deleting it restores
        the status before.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - drops
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewDropRequest'
        required: true
      security:
      - key: []
      - {}
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Drop'
          description: ''
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/drops/{drop_id}/:
    get:
      operationId: drops_retrieve
      description: A report that a runner has left the race. Deleting it restores
        the status before.
      parameters:
      - in: path
        name: drop_id
        schema:
          type: integer
        required: true
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - drops
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Drop'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
    delete:
      operationId: drops_destroy
      description: A report that a runner has left the race. Deleting it restores
        the status before.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: header
        name: If-Match
        schema:
          type: string
        description: The `ETag` of a `GET` of the row. If it has changed since, nothing
          is written.
      - in: path
        name: drop_id
        schema:
          type: integer
        required: true
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - drops
      security:
      - key: []
      - {}
      responses:
        '204':
          description: No response body
        '412':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stale'
          description: It no longer has the ETag in `If-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/embeddings/:
    get:
      operationId: embeddings_list
      description: A clip's features under one recipe and context. Reading one gives
        its vectors.
      parameters:
      - in: query
        name: clip
        schema:
          type: integer
          maximum: 9007199254740992
          minimum: 1
          format: int64
      - in: query
        name: context
        schema:
          type: string
          minLength: 1
      - in: query
        name: cursor
        schema:
          type: string
          minLength: 1
          pattern: ^-?[0-9]{1,18}(\.[0-9]{1,30})?(_-?[0-9]{1,18}(\.[0-9]{1,30})?)*$
        description: As given in `next`.
      - in: query
        name: limit
        schema:
          type: integer
          maximum: 500
          minimum: 1
          default: 100
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      - in: query
        name: recipe
        schema:
          type: string
          minLength: 1
      tags:
      - embeddings
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedEmbeddingList'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/embeddings/{embedding_id}/:
    get:
      operationId: embeddings_retrieve
      description: A clip's features under one recipe and context. Reading one gives
        its vectors.
      parameters:
      - in: path
        name: embedding_id
        schema:
          type: integer
        required: true
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - embeddings
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Vectors'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/feeds/:
    get:
      operationId: feeds_list
      description: An address to which RACE RESULT's exporter posts. Deleting it revokes
        it.
      parameters:
      - in: query
        name: cursor
        schema:
          type: string
          minLength: 1
          pattern: ^-?[0-9]{1,18}(\.[0-9]{1,30})?(_-?[0-9]{1,18}(\.[0-9]{1,30})?)*$
        description: As given in `next`.
      - in: query
        name: limit
        schema:
          type: integer
          maximum: 500
          minimum: 1
          default: 100
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - feeds
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedFeedList'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
    post:
      operationId: feeds_create
      description: An address to which RACE RESULT's exporter posts. Deleting it revokes
        it.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - feeds
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/FeedRequest'
        required: true
      security:
      - key: []
      - {}
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Feed'
          description: ''
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/feeds/{feed_id}/:
    get:
      operationId: feeds_retrieve
      description: An address to which RACE RESULT's exporter posts. Deleting it revokes
        it.
      parameters:
      - in: path
        name: feed_id
        schema:
          type: integer
        required: true
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - feeds
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Feed'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
    delete:
      operationId: feeds_destroy
      description: An address to which RACE RESULT's exporter posts. Deleting it revokes
        it.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: header
        name: If-Match
        schema:
          type: string
        description: The `ETag` of a `GET` of the row. If it has changed since, nothing
          is written.
      - in: path
        name: feed_id
        schema:
          type: integer
        required: true
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - feeds
      security:
      - key: []
      - {}
      responses:
        '204':
          description: No response body
        '412':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stale'
          description: It no longer has the ETag in `If-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/forecasts/:
    get:
      operationId: forecasts_list
      description: Every starter's arrivals at the points still ahead of them.
      parameters:
      - in: query
        name: at_seconds
        schema:
          type: number
          format: double
          maximum: 8640000
          minimum: 0
        description: Replay this long after the gun. By default now.
      - in: query
        name: bib
        schema:
          type: string
          minLength: 1
      - in: query
        name: cursor
        schema:
          type: string
          minLength: 1
          pattern: ^-?[0-9]{1,18}(\.[0-9]{1,30})?(_-?[0-9]{1,18}(\.[0-9]{1,30})?)*$
        description: As given in `next`.
      - in: query
        name: limit
        schema:
          type: integer
          maximum: 500
          minimum: 1
          default: 100
      - in: query
        name: overdue
        schema:
          type: boolean
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      - in: query
        name: runner
        schema:
          type: integer
          maximum: 9007199254740992
          minimum: 1
          format: int64
      - in: query
        name: state
        schema:
          enum:
          - not_started
          - due
          - unreported
          - overdue
          - finished
          - dropped
          type: string
          x-spec-enum-id: 83e6bf1882162ef7
          minLength: 1
        description: |-
          * `not_started` - not_started
          * `due` - due
          * `unreported` - unreported
          * `overdue` - overdue
          * `finished` - finished
          * `dropped` - dropped
      tags:
      - forecasts
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedForecastList'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/forecasts/points/:
    get:
      operationId: forecasts_points
      description: How many have passed each point and are due there, and whether
        it has gone silent.
      parameters:
      - in: query
        name: at_seconds
        schema:
          type: number
          format: double
          maximum: 8640000
          minimum: 0
        description: Replay this long after the gun. By default now.
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - forecasts
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stations'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/gait/:
    get:
      operationId: gait_list
      description: How the runner moves in each clip, beside the others. It is no
        medical assessment.
      parameters:
      - in: query
        name: clip
        schema:
          type: integer
          maximum: 9007199254740992
          minimum: 1
          format: int64
      - in: query
        name: cursor
        schema:
          type: string
          minLength: 1
          pattern: ^-?[0-9]{1,18}(\.[0-9]{1,30})?(_-?[0-9]{1,18}(\.[0-9]{1,30})?)*$
        description: As given in `next`.
      - in: query
        name: limit
        schema:
          type: integer
          maximum: 500
          minimum: 1
          default: 100
      - in: query
        name: point
        schema:
          type: integer
          maximum: 9007199254740992
          minimum: 1
          format: int64
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      - in: query
        name: runner
        schema:
          type: integer
          maximum: 9007199254740992
          minimum: 1
          format: int64
      tags:
      - gait
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedGaitList'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/gait/next-leg/:
    get:
      operationId: gait_next_leg
      description: Whether the video adds anything to the splits in forecasting the
        next leg.
      parameters:
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - gait
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/NextLeg'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/impact/:
    get:
      operationId: races_impact
      description: What deleting the race would take with it.
      parameters:
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - races
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Impact'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/jobs/:
    get:
      operationId: jobs_list
      description: Asking for the same work again re-arms the same job.
      parameters:
      - in: query
        name: clip
        schema:
          type: integer
          maximum: 9007199254740992
          minimum: 1
          format: int64
      - in: query
        name: cursor
        schema:
          type: string
          minLength: 1
          pattern: ^-?[0-9]{1,18}(\.[0-9]{1,30})?(_-?[0-9]{1,18}(\.[0-9]{1,30})?)*$
        description: As given in `next`.
      - in: query
        name: kind
        schema:
          enum:
          - open_recording
          - scan_part
          - scan_live
          - join_pieces
          - find_passages
          - read_bib
          - cut_passage
          - match_camera
          - embed
          - embed_context
          - preview
          - blur
          - train
          - train_team_model
          - study
          - switch_weights
          - expire_footage
          type: string
          x-spec-enum-id: 154a90f523104894
          minLength: 1
        description: |-
          * `open_recording` - open_recording
          * `scan_part` - scan_part
          * `scan_live` - scan_live
          * `join_pieces` - join_pieces
          * `find_passages` - find_passages
          * `read_bib` - read_bib
          * `cut_passage` - cut_passage
          * `match_camera` - match_camera
          * `embed` - embed
          * `embed_context` - embed_context
          * `preview` - preview
          * `blur` - blur
          * `train` - train
          * `train_team_model` - train_team_model
          * `study` - study
          * `switch_weights` - switch_weights
          * `expire_footage` - expire_footage
      - in: query
        name: limit
        schema:
          type: integer
          maximum: 500
          minimum: 1
          default: 100
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      - in: query
        name: status
        schema:
          enum:
          - waiting
          - running
          - done
          - failed
          - cancelled
          type: string
          x-spec-enum-id: cd2f36cd136ae5b1
          minLength: 1
        description: |-
          * `waiting` - Waiting
          * `running` - Running
          * `done` - Done
          * `failed` - Failed
          * `cancelled` - Cancelled
      tags:
      - jobs
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedJobList'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/jobs/{job_id}/:
    get:
      operationId: jobs_retrieve
      description: Asking for the same work again re-arms the same job.
      parameters:
      - in: path
        name: job_id
        schema:
          type: integer
        required: true
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - jobs
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/jobs/{job_id}/cancel/:
    post:
      operationId: jobs_cancel
      description: Asking for the same work again re-arms the same job.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: header
        name: If-Match
        schema:
          type: string
        description: The `ETag` of a `GET` of the row. If it has changed since, nothing
          is written.
      - in: path
        name: job_id
        schema:
          type: integer
        required: true
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - jobs
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
          description: ''
        '412':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stale'
          description: It no longer has the ETag in `If-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/jobs/{job_id}/retry/:
    post:
      operationId: jobs_retry
      description: Only a job that failed or was cancelled starts again.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: header
        name: If-Match
        schema:
          type: string
        description: The `ETag` of a `GET` of the row. If it has changed since, nothing
          is written.
      - in: path
        name: job_id
        schema:
          type: integer
        required: true
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - jobs
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
          description: ''
        '412':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stale'
          description: It no longer has the ETag in `If-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/leaderboard/:
    get:
      operationId: leaderboard_list
      description: 'Each predicted clip beside its split: by point, and fastest first.'
      parameters:
      - in: query
        name: bib
        schema:
          type: string
          minLength: 1
      - in: query
        name: cursor
        schema:
          type: string
          minLength: 1
          pattern: ^-?[0-9]{1,18}(\.[0-9]{1,30})?(_-?[0-9]{1,18}(\.[0-9]{1,30})?)*$
        description: As given in `next`.
      - in: query
        name: limit
        schema:
          type: integer
          maximum: 500
          minimum: 1
          default: 100
      - in: query
        name: point
        schema:
          type: integer
          maximum: 9007199254740992
          minimum: 1
          format: int64
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - leaderboard
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedResultList'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/live-cameras/:
    get:
      operationId: live_cameras_list
      description: The cameras whose footage comes as it is filmed, at the places
        that the race passes.
      parameters:
      - in: query
        name: cursor
        schema:
          type: string
          minLength: 1
          pattern: ^-?[0-9]{1,18}(\.[0-9]{1,30})?(_-?[0-9]{1,18}(\.[0-9]{1,30})?)*$
        description: As given in `next`.
      - in: query
        name: limit
        schema:
          type: integer
          maximum: 500
          minimum: 1
          default: 100
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - live-cameras
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedLiveCameraList'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/mats/:
    get:
      operationId: mats_list
      description: A timing point that a feed has named. Its reads wait until it has
        a place.
      parameters:
      - in: query
        name: cursor
        schema:
          type: string
          minLength: 1
          pattern: ^-?[0-9]{1,18}(\.[0-9]{1,30})?(_-?[0-9]{1,18}(\.[0-9]{1,30})?)*$
        description: As given in `next`.
      - in: query
        name: limit
        schema:
          type: integer
          maximum: 500
          minimum: 1
          default: 100
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - mats
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedMatList'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/mats/{mat_id}/:
    get:
      operationId: mats_retrieve
      description: A timing point that a feed has named. Its reads wait until it has
        a place.
      parameters:
      - in: path
        name: mat_id
        schema:
          type: integer
        required: true
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - mats
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Mat'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
    patch:
      operationId: mats_partial_update
      description: A timing point that a feed has named. Its reads wait until it has
        a place.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: header
        name: If-Match
        schema:
          type: string
        description: The `ETag` of a `GET` of the row. If it has changed since, nothing
          is written.
      - in: path
        name: mat_id
        schema:
          type: integer
        required: true
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - mats
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedMatRequest'
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Mat'
          description: ''
        '412':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stale'
          description: It no longer has the ETag in `If-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/models/:
    get:
      operationId: models_list
      description: The versions of a race's regressor. Training follows new labels
        by itself.
      parameters:
      - in: query
        name: cursor
        schema:
          type: string
          minLength: 1
          pattern: ^-?[0-9]{1,18}(\.[0-9]{1,30})?(_-?[0-9]{1,18}(\.[0-9]{1,30})?)*$
        description: As given in `next`.
      - in: query
        name: limit
        schema:
          type: integer
          maximum: 500
          minimum: 1
          default: 100
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - models
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedModelVersionList'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/models/{model_id}/:
    get:
      operationId: models_retrieve
      description: The versions of a race's regressor. Training follows new labels
        by itself.
      parameters:
      - in: path
        name: model_id
        schema:
          type: integer
        required: true
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - models
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelVersion'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/models/{model_id}/file/:
    get:
      operationId: models_file
      description: The file that `predict` and `team-models/` take. Only `scene+gait`
        has one.
      parameters:
      - in: path
        name: model_id
        schema:
          type: integer
        required: true
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - models
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            '*/*':
              schema:
                type: string
                format: binary
          description: ''
        '206':
          content:
            '*/*':
              schema:
                type: string
                format: binary
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/models/compare/:
    get:
      operationId: models_compare
      description: Two models on the same labelled clips, none predicted by a fit
        that saw it.
      parameters:
      - in: query
        name: first
        schema:
          type: integer
        required: true
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      - in: query
        name: second
        schema:
          type: integer
        required: true
      tags:
      - models
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Comparison'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/models/configure/:
    post:
      operationId: models_configure
      description: Pin a model, or choose how the next is trained. It takes an owner's
        key.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - models
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SettingsRequest'
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Status'
          description: ''
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/models/status/:
    get:
      operationId: models_status
      description: The model in use, and what training still lacks.
      parameters:
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - models
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Status'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/models/train/:
    post:
      operationId: models_train
      description: The versions of a race's regressor. Training follows new labels
        by itself.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - models
      security:
      - key: []
      - {}
      responses:
        '202':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
          description: ''
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/models/weights/:
    post:
      operationId: models_weights
      description: |-
        Embed every clip again with these weights and the newest recipe. It takes an owner's key.

        Send the race's own `weight_set` to switch the recipe alone. The present predictions stay
        until the new ones are ready.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - models
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/WeightsRequest'
        required: true
      security:
      - key: []
      - {}
      responses:
        '202':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
          description: ''
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/notes/:
    get:
      operationId: notes_list
      description: A note on a runner, an acknowledgement, a request to a station
        to check, or its answer.
      parameters:
      - in: query
        name: cursor
        schema:
          type: string
          minLength: 1
          pattern: ^-?[0-9]{1,18}(\.[0-9]{1,30})?(_-?[0-9]{1,18}(\.[0-9]{1,30})?)*$
        description: As given in `next`.
      - in: query
        name: kind
        schema:
          enum:
          - note
          - acknowledgement
          - check
          - answer
          type: string
          x-spec-enum-id: 6e75feb2a2c67b07
          minLength: 1
        description: |-
          * `note` - Note
          * `acknowledgement` - Acknowledged
          * `check` - Check asked for
          * `answer` - The station's answer
      - in: query
        name: limit
        schema:
          type: integer
          maximum: 500
          minimum: 1
          default: 100
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      - in: query
        name: runner
        schema:
          type: integer
          maximum: 9007199254740992
          minimum: 1
          format: int64
      tags:
      - notes
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedNoteList'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
    post:
      operationId: notes_create
      description: A note on a runner, an acknowledgement, a request to a station
        to check, or its answer.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - notes
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NoteRequest'
        required: true
      security:
      - key: []
      - {}
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Note'
          description: ''
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/notes/{note_id}/:
    get:
      operationId: notes_retrieve
      description: A note on a runner, an acknowledgement, a request to a station
        to check, or its answer.
      parameters:
      - in: path
        name: note_id
        schema:
          type: integer
        required: true
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - notes
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Note'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
    delete:
      operationId: notes_destroy
      description: A note on a runner, an acknowledgement, a request to a station
        to check, or its answer.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: header
        name: If-Match
        schema:
          type: string
        description: The `ETag` of a `GET` of the row. If it has changed since, nothing
          is written.
      - in: path
        name: note_id
        schema:
          type: integer
        required: true
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - notes
      security:
      - key: []
      - {}
      responses:
        '204':
          description: No response body
        '412':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stale'
          description: It no longer has the ETag in `If-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/passages/:
    get:
      operationId: passages_list
      description: Someone going by in a raw recording. It gets a clip once it has
        a runner.
      parameters:
      - in: query
        name: cursor
        schema:
          type: string
          minLength: 1
          pattern: ^-?[0-9]{1,18}(\.[0-9]{1,30})?(_-?[0-9]{1,18}(\.[0-9]{1,30})?)*$
        description: As given in `next`.
      - in: query
        name: limit
        schema:
          type: integer
          maximum: 500
          minimum: 1
          default: 100
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      - in: query
        name: recording
        schema:
          type: integer
          maximum: 9007199254740992
          minimum: 1
          format: int64
      - in: query
        name: verdict
        schema:
          enum:
          - ''
          - automatic
          - confirmed
          - nobody
          type: string
          x-spec-enum-id: 0f01a206fc32b939
          minLength: 1
        description: |-
          * `` - To review
          * `automatic` - Matched
          * `confirmed` - Confirmed
          * `nobody` - Not a runner
      tags:
      - passages
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedPassageList'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/passages/{passage_id}/:
    get:
      operationId: passages_retrieve
      description: Someone going by in a raw recording. It gets a clip once it has
        a runner.
      parameters:
      - in: path
        name: passage_id
        schema:
          type: integer
        required: true
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - passages
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Passage'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/passages/{passage_id}/confirm/:
    post:
      operationId: passages_confirm
      description: Someone going by in a raw recording. It gets a clip once it has
        a runner.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: header
        name: If-Match
        schema:
          type: string
        description: The `ETag` of a `GET` of the row. If it has changed since, nothing
          is written.
      - in: path
        name: passage_id
        schema:
          type: integer
        required: true
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - passages
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/VisitRequest'
        required: true
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Passage'
          description: ''
        '412':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stale'
          description: It no longer has the ETag in `If-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/passages/{passage_id}/not-a-runner/:
    post:
      operationId: passages_not_a_runner
      description: Someone going by in a raw recording. It gets a clip once it has
        a runner.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: header
        name: If-Match
        schema:
          type: string
        description: The `ETag` of a `GET` of the row. If it has changed since, nothing
          is written.
      - in: path
        name: passage_id
        schema:
          type: integer
        required: true
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - passages
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Passage'
          description: ''
        '412':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stale'
          description: It no longer has the ETag in `If-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/passages/{passage_id}/reopen/:
    post:
      operationId: passages_reopen
      description: Someone going by in a raw recording. It gets a clip once it has
        a runner.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: header
        name: If-Match
        schema:
          type: string
        description: The `ETag` of a `GET` of the row. If it has changed since, nothing
          is written.
      - in: path
        name: passage_id
        schema:
          type: integer
        required: true
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - passages
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Passage'
          description: ''
        '412':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stale'
          description: It no longer has the ETag in `If-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/passages/{passage_id}/set-clock/:
    post:
      operationId: passages_set_clock
      description: Set the camera's clock by the split of this passage's runner.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: header
        name: If-Match
        schema:
          type: string
        description: The `ETag` of a `GET` of the row. If it has changed since, nothing
          is written.
      - in: path
        name: passage_id
        schema:
          type: integer
        required: true
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - passages
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Passage'
          description: ''
        '412':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stale'
          description: It no longer has the ETag in `If-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/places/:
    get:
      operationId: places_list
      description: Where cameras and volunteers stand. A point's `place_name` makes
        or renames one.
      parameters:
      - in: query
        name: cursor
        schema:
          type: string
          minLength: 1
          pattern: ^-?[0-9]{1,18}(\.[0-9]{1,30})?(_-?[0-9]{1,18}(\.[0-9]{1,30})?)*$
        description: As given in `next`.
      - in: query
        name: limit
        schema:
          type: integer
          maximum: 500
          minimum: 1
          default: 100
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - places
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedPlaceList'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/places/{place_id}/:
    get:
      operationId: places_retrieve
      description: Where cameras and volunteers stand. A point's `place_name` makes
        or renames one.
      parameters:
      - in: path
        name: place_id
        schema:
          type: integer
        required: true
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - places
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Place'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/points/:
    get:
      operationId: points_list
      description: One race's visit to a place, in course order.
      parameters:
      - in: query
        name: cursor
        schema:
          type: string
          minLength: 1
          pattern: ^-?[0-9]{1,18}(\.[0-9]{1,30})?(_-?[0-9]{1,18}(\.[0-9]{1,30})?)*$
        description: As given in `next`.
      - in: query
        name: limit
        schema:
          type: integer
          maximum: 500
          minimum: 1
          default: 100
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - points
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedPointList'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
    post:
      operationId: points_create
      description: One race's visit to a place, in course order.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - points
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PointRequest'
        required: true
      security:
      - key: []
      - {}
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Point'
          description: ''
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/points/{point_id}/:
    get:
      operationId: points_retrieve
      description: One race's visit to a place, in course order.
      parameters:
      - in: path
        name: point_id
        schema:
          type: integer
        required: true
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - points
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Point'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
    patch:
      operationId: points_partial_update
      description: One race's visit to a place, in course order.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: header
        name: If-Match
        schema:
          type: string
        description: The `ETag` of a `GET` of the row. If it has changed since, nothing
          is written.
      - in: path
        name: point_id
        schema:
          type: integer
        required: true
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - points
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedPointRequest'
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Point'
          description: ''
        '412':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stale'
          description: It no longer has the ETag in `If-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
    delete:
      operationId: points_destroy
      description: One race's visit to a place, in course order.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: header
        name: If-Match
        schema:
          type: string
        description: The `ETag` of a `GET` of the row. If it has changed since, nothing
          is written.
      - in: path
        name: point_id
        schema:
          type: integer
        required: true
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - points
      security:
      - key: []
      - {}
      responses:
        '204':
          description: No response body
        '412':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stale'
          description: It no longer has the ETag in `If-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/points/{point_id}/impact/:
    get:
      operationId: points_impact
      description: What deleting the point would set aside.
      parameters:
      - in: path
        name: point_id
        schema:
          type: integer
        required: true
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - points
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Impact'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/predictions/:
    get:
      operationId: predictions_list
      description: A model's race time for a clip. For a clip that it was trained
        on, the out-of-fold value.
      parameters:
      - in: query
        name: clip
        schema:
          type: integer
          maximum: 9007199254740992
          minimum: 1
          format: int64
      - in: query
        name: cursor
        schema:
          type: string
          minLength: 1
          pattern: ^-?[0-9]{1,18}(\.[0-9]{1,30})?(_-?[0-9]{1,18}(\.[0-9]{1,30})?)*$
        description: As given in `next`.
      - in: query
        name: limit
        schema:
          type: integer
          maximum: 500
          minimum: 1
          default: 100
      - in: query
        name: model
        schema:
          type: integer
          maximum: 9007199254740992
          minimum: 1
          format: int64
        description: By default the model in use.
      - in: query
        name: point
        schema:
          type: integer
          maximum: 9007199254740992
          minimum: 1
          format: int64
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      - in: query
        name: runner
        schema:
          type: integer
          maximum: 9007199254740992
          minimum: 1
          format: int64
      tags:
      - predictions
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedPredictionList'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/predictions/{prediction_id}/:
    get:
      operationId: predictions_retrieve
      description: A model's race time for a clip. For a clip that it was trained
        on, the out-of-fold value.
      parameters:
      - in: path
        name: prediction_id
        schema:
          type: integer
        required: true
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - predictions
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Prediction'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/privacy/publish/:
    post:
      operationId: privacy_publish
      description: Open the leaderboard to everyone. An option that is left out is
        turned off.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - privacy
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PublicationRequest'
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Privacy'
          description: ''
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/privacy/retention/:
    post:
      operationId: privacy_retention
      description: After this day the footage is deleted. Results and models stay.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - privacy
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RetentionRequest'
        required: true
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Privacy'
          description: ''
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/privacy/status/:
    get:
      operationId: privacy_status
      description: A race is private, and keeps its footage, until an owner's key
        says otherwise.
      parameters:
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - privacy
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Privacy'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/privacy/unpublish/:
    post:
      operationId: privacy_unpublish
      description: A race is private, and keeps its footage, until an owner's key
        says otherwise.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - privacy
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Privacy'
          description: ''
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/recordings/:
    get:
      operationId: recordings_list
      description: One uploaded video. The original is never altered, and the same
        bytes are stored once.
      parameters:
      - in: query
        name: camera
        schema:
          type: integer
          maximum: 9007199254740992
          minimum: 1
          format: int64
      - in: query
        name: cursor
        schema:
          type: string
          minLength: 1
          pattern: ^-?[0-9]{1,18}(\.[0-9]{1,30})?(_-?[0-9]{1,18}(\.[0-9]{1,30})?)*$
        description: As given in `next`.
      - in: query
        name: limit
        schema:
          type: integer
          maximum: 500
          minimum: 1
          default: 100
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      - in: query
        name: sha256
        schema:
          type: string
          minLength: 1
      tags:
      - recordings
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedRecordingList'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
    post:
      operationId: recordings_create
      description: Post a raw recording, in which everyone who passes is looked for.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - recordings
      requestBody:
        content:
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/NewRecordingRequest'
        required: true
      security:
      - key: []
      - {}
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Recording'
          description: ''
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
        '507':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The server's disk is full.
        '503':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The file storage is down.
  /api/v1/races/{race_id}/recordings/{recording_id}/:
    get:
      operationId: recordings_retrieve
      description: One uploaded video. The original is never altered, and the same
        bytes are stored once.
      parameters:
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      - in: path
        name: recording_id
        schema:
          type: integer
        required: true
      tags:
      - recordings
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Recording'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
    patch:
      operationId: recordings_partial_update
      description: One uploaded video. The original is never altered, and the same
        bytes are stored once.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: header
        name: If-Match
        schema:
          type: string
        description: The `ETag` of a `GET` of the row. If it has changed since, nothing
          is written.
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      - in: path
        name: recording_id
        schema:
          type: integer
        required: true
      tags:
      - recordings
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedRecordingRequest'
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Recording'
          description: ''
        '412':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stale'
          description: It no longer has the ETag in `If-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
    delete:
      operationId: recordings_destroy
      description: One uploaded video. The original is never altered, and the same
        bytes are stored once.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: header
        name: If-Match
        schema:
          type: string
        description: The `ETag` of a `GET` of the row. If it has changed since, nothing
          is written.
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      - in: path
        name: recording_id
        schema:
          type: integer
        required: true
      tags:
      - recordings
      security:
      - key: []
      - {}
      responses:
        '204':
          description: No response body
        '412':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stale'
          description: It no longer has the ETag in `If-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/recordings/{recording_id}/original/:
    get:
      operationId: recordings_original
      description: With byte ranges.
      parameters:
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      - in: path
        name: recording_id
        schema:
          type: integer
        required: true
      tags:
      - recordings
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            '*/*':
              schema:
                type: string
                format: binary
          description: ''
        '206':
          content:
            '*/*':
              schema:
                type: string
                format: binary
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/recordings/{recording_id}/scan/:
    post:
      operationId: recordings_scan
      description: Treat it as raw, if it was taken for one runner's clip.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: header
        name: If-Match
        schema:
          type: string
        description: The `ETag` of a `GET` of the row. If it has changed since, nothing
          is written.
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      - in: path
        name: recording_id
        schema:
          type: integer
        required: true
      tags:
      - recordings
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Recording'
          description: ''
        '412':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stale'
          description: It no longer has the ETag in `If-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/recordings/{recording_id}/still/:
    get:
      operationId: recordings_still
      description: The JPEG of a raw recording on which its camera's `rules` are drawn.
      parameters:
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      - in: path
        name: recording_id
        schema:
          type: integer
        required: true
      tags:
      - recordings
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            '*/*':
              schema:
                type: string
                format: binary
          description: ''
        '206':
          content:
            '*/*':
              schema:
                type: string
                format: binary
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/remove-edition/:
    post:
      operationId: races_remove_edition
      description: One distance of an event. Deleting one takes an owner's key.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: header
        name: If-Match
        schema:
          type: string
        description: The `ETag` of a `GET` of the row. If it has changed since, nothing
          is written.
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - races
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/EditionRequest'
        required: true
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Race'
          description: ''
        '412':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stale'
          description: It no longer has the ETag in `If-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/reports/:
    get:
      operationId: reports_list
      description: How a model does on this race, beside the baselines.
      parameters:
      - in: query
        name: cursor
        schema:
          type: string
          minLength: 1
          pattern: ^-?[0-9]{1,18}(\.[0-9]{1,30})?(_-?[0-9]{1,18}(\.[0-9]{1,30})?)*$
        description: As given in `next`.
      - in: query
        name: limit
        schema:
          type: integer
          maximum: 500
          minimum: 1
          default: 100
      - in: query
        name: model
        schema:
          type: integer
          maximum: 9007199254740992
          minimum: 1
          format: int64
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - reports
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedReportList'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/reports/{report_id}/:
    get:
      operationId: reports_retrieve
      description: How a model does on this race, beside the baselines.
      parameters:
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      - in: path
        name: report_id
        schema:
          type: integer
        required: true
      tags:
      - reports
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Report'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/results/:
    get:
      operationId: results_list
      description: Every entrant, by how far they have come and how soon. A filter
        changes no position.
      parameters:
      - in: query
        name: category
        schema:
          type: string
          minLength: 1
      - in: query
        name: cursor
        schema:
          type: string
          minLength: 1
          pattern: ^-?[0-9]{1,18}(\.[0-9]{1,30})?(_-?[0-9]{1,18}(\.[0-9]{1,30})?)*$
        description: As given in `next`.
      - in: query
        name: limit
        schema:
          type: integer
          maximum: 500
          minimum: 1
          default: 100
      - in: query
        name: point
        schema:
          type: integer
        description: Rank them at this point.
      - in: query
        name: q
        schema:
          type: string
          minLength: 1
        description: A bib, or words of a name.
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      - in: query
        name: sex
        schema:
          enum:
          - F
          - M
          - X
          type: string
          x-spec-enum-id: 8d002c14e0390596
          minLength: 1
        description: |-
          * `F` - Female
          * `M` - Male
          * `X` - Non-binary
      tags:
      - results
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedRankedList'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/results/podiums/:
    get:
      operationId: results_podiums
      description: The first three finishers of each sex and category, and any who
        tie with them.
      parameters:
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - results
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Podiums'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/route/line/:
    get:
      operationId: route_line
      description: The course as a GPX file drew it. It gives the points their climb
        and altitude.
      parameters:
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - route
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Route'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/route/remove/:
    post:
      operationId: route_remove
      description: Distances that came from the route go with it.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - route
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RouteVersionRequest'
      security:
      - key: []
      - {}
      responses:
        '204':
          description: No response body
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/route/reverse/:
    post:
      operationId: route_reverse
      description: For a file that was drawn from the finish to the start.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - route
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RouteVersionRequest'
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Route'
          description: ''
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/route/upload/:
    post:
      operationId: route_upload
      description: Replaces the route, unless that fits the points' distances and
        this one does not.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - route
      requestBody:
        content:
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/GpxRequest'
        required: true
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Route'
          description: ''
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
        '507':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The server's disk is full.
        '503':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The file storage is down.
  /api/v1/races/{race_id}/runner-links/:
    get:
      operationId: runner_links_list
      description: A runner's way to their own splits, forecast and blurred clips.
        Deleting it revokes it.
      parameters:
      - in: query
        name: cursor
        schema:
          type: string
          minLength: 1
          pattern: ^-?[0-9]{1,18}(\.[0-9]{1,30})?(_-?[0-9]{1,18}(\.[0-9]{1,30})?)*$
        description: As given in `next`.
      - in: query
        name: limit
        schema:
          type: integer
          maximum: 500
          minimum: 1
          default: 100
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - runner-links
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedRunnerLinkList'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
    post:
      operationId: runner_links_create
      description: A runner's way to their own splits, forecast and blurred clips.
        Deleting it revokes it.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - runner-links
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RunnerLinkRequest'
        required: true
      security:
      - key: []
      - {}
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RunnerLink'
          description: ''
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/runner-links/{runner_id}/:
    get:
      operationId: runner_links_retrieve
      description: A runner's way to their own splits, forecast and blurred clips.
        Deleting it revokes it.
      parameters:
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      - in: path
        name: runner_id
        schema:
          type: integer
        required: true
      tags:
      - runner-links
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RunnerLink'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
    delete:
      operationId: runner_links_destroy
      description: A runner's way to their own splits, forecast and blurred clips.
        Deleting it revokes it.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: header
        name: If-Match
        schema:
          type: string
        description: The `ETag` of a `GET` of the row. If it has changed since, nothing
          is written.
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      - in: path
        name: runner_id
        schema:
          type: integer
        required: true
      tags:
      - runner-links
      security:
      - key: []
      - {}
      responses:
        '204':
          description: No response body
        '412':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stale'
          description: It no longer has the ETag in `If-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/runner-links/for-all/:
    post:
      operationId: runner_links_for_all
      description: Those who have a link keep it.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - runner-links
      security:
      - key: []
      - {}
      responses:
        '204':
          description: No response body
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/runner-links/revoke-all/:
    post:
      operationId: runner_links_revoke_all
      description: A runner's way to their own splits, forecast and blurred clips.
        Deleting it revokes it.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - runner-links
      security:
      - key: []
      - {}
      responses:
        '204':
          description: No response body
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/runners/:
    get:
      operationId: runners_list
      description: An entrant of one race. The bib is text. Many at once come in as
        a timing file.
      parameters:
      - in: query
        name: bib
        schema:
          type: string
          minLength: 1
      - in: query
        name: cursor
        schema:
          type: string
          minLength: 1
          pattern: ^-?[0-9]{1,18}(\.[0-9]{1,30})?(_-?[0-9]{1,18}(\.[0-9]{1,30})?)*$
        description: As given in `next`.
      - in: query
        name: limit
        schema:
          type: integer
          maximum: 500
          minimum: 1
          default: 100
      - in: query
        name: name
        schema:
          type: string
          minLength: 1
        description: Any words of it, in any case and with or without accents.
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      - in: query
        name: status
        schema:
          enum:
          - ''
          - finished
          - DNF
          - DNS
          - DSQ
          type: string
          x-spec-enum-id: 926a330bf44c787a
          minLength: 1
        description: |-
          * `` - Entered
          * `finished` - Finished
          * `DNF` - Did not finish
          * `DNS` - Did not start
          * `DSQ` - Disqualified
      - in: query
        name: wave
        schema:
          type: integer
          maximum: 9007199254740992
          minimum: 1
          format: int64
      tags:
      - runners
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedRunnerList'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
    post:
      operationId: runners_create
      description: An entrant of one race. The bib is text. Many at once come in as
        a timing file.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - runners
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RunnerRequest'
      security:
      - key: []
      - {}
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Runner'
          description: ''
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/runners/{runner_id}/:
    get:
      operationId: runners_retrieve
      description: An entrant of one race. The bib is text. Many at once come in as
        a timing file.
      parameters:
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      - in: path
        name: runner_id
        schema:
          type: integer
        required: true
      tags:
      - runners
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Runner'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
    patch:
      operationId: runners_partial_update
      description: An entrant of one race. The bib is text. Many at once come in as
        a timing file.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: header
        name: If-Match
        schema:
          type: string
        description: The `ETag` of a `GET` of the row. If it has changed since, nothing
          is written.
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      - in: path
        name: runner_id
        schema:
          type: integer
        required: true
      tags:
      - runners
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedRunnerRequest'
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Runner'
          description: ''
        '412':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stale'
          description: It no longer has the ETag in `If-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
    delete:
      operationId: runners_destroy
      description: An entrant of one race. The bib is text. Many at once come in as
        a timing file.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: header
        name: If-Match
        schema:
          type: string
        description: The `ETag` of a `GET` of the row. If it has changed since, nothing
          is written.
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      - in: path
        name: runner_id
        schema:
          type: integer
        required: true
      tags:
      - runners
      security:
      - key: []
      - {}
      responses:
        '204':
          description: No response body
        '412':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stale'
          description: It no longer has the ETag in `If-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/runners/{runner_id}/emergency-phone/:
    get:
      operationId: runners_emergency_phone
      description: It takes an editor's or an owner's key.
      parameters:
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      - in: path
        name: runner_id
        schema:
          type: integer
        required: true
      tags:
      - runners
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Phone'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/runners/{runner_id}/erase/:
    post:
      operationId: runners_erase
      description: Remove their details, clips, embeddings and predictions. It takes
        an owner's key.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: header
        name: If-Match
        schema:
          type: string
        description: The `ETag` of a `GET` of the row. If it has changed since, nothing
          is written.
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      - in: path
        name: runner_id
        schema:
          type: integer
        required: true
      tags:
      - runners
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Erasure'
          description: ''
        '412':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stale'
          description: It no longer has the ETag in `If-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/runners/{runner_id}/impact/:
    get:
      operationId: runners_impact
      description: What deleting the runner would set aside, or moving them to the
        given race.
      parameters:
      - in: query
        name: race
        schema:
          type: integer
        description: To move to.
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      - in: path
        name: runner_id
        schema:
          type: integer
        required: true
      tags:
      - runners
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Impact'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/runners/{runner_id}/move/:
    post:
      operationId: runners_move
      description: Their times go with them.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: header
        name: If-Match
        schema:
          type: string
        description: The `ETag` of a `GET` of the row. If it has changed since, nothing
          is written.
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      - in: path
        name: runner_id
        schema:
          type: integer
        required: true
      tags:
      - runners
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/MoveRequest'
        required: true
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Runner'
          description: ''
        '412':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stale'
          description: It no longer has the ETag in `If-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/sightings/:
    get:
      operationId: sightings_list
      description: One report of a bib at a place. It is never overwritten, and the
        same one is stored once.
      parameters:
      - in: query
        name: bib
        schema:
          type: string
          minLength: 1
      - in: query
        name: cursor
        schema:
          type: string
          minLength: 1
          pattern: ^-?[0-9]{1,18}(\.[0-9]{1,30})?(_-?[0-9]{1,18}(\.[0-9]{1,30})?)*$
        description: As given in `next`.
      - in: query
        name: limit
        schema:
          type: integer
          maximum: 500
          minimum: 1
          default: 100
      - in: query
        name: place
        schema:
          type: integer
          maximum: 9007199254740992
          minimum: 1
          format: int64
      - in: query
        name: point
        schema:
          type: integer
          maximum: 9007199254740992
          minimum: 1
          format: int64
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      - in: query
        name: runner
        schema:
          type: integer
          maximum: 9007199254740992
          minimum: 1
          format: int64
      - in: query
        name: since
        schema:
          type: string
          format: date-time
        description: When it was stored.
      - in: query
        name: standing
        schema:
          type: string
          minLength: 1
        description: One of open, chosen, disputed, rejected, superseded, early, suspended,
          extra.
      - in: query
        name: unknown_bib
        schema:
          type: boolean
      tags:
      - sightings
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedSightingList'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
    post:
      operationId: sightings_create
      description: It becomes the split if there is none. An unknown bib waits for
        its runner.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - sightings
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewSightingRequest'
        required: true
      security:
      - key: []
      - {}
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Sighting'
          description: ''
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/sightings/{sighting_id}/:
    get:
      operationId: sightings_retrieve
      description: One report of a bib at a place. It is never overwritten, and the
        same one is stored once.
      parameters:
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      - in: path
        name: sighting_id
        schema:
          type: integer
        required: true
      tags:
      - sightings
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Sighting'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/sightings/{sighting_id}/choose/:
    post:
      operationId: sightings_choose
      description: Make it the split, and set the others of its runner, point and
        side aside.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: header
        name: If-Match
        schema:
          type: string
        description: The `ETag` of a `GET` of the row. If it has changed since, nothing
          is written.
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      - in: path
        name: sighting_id
        schema:
          type: integer
        required: true
      tags:
      - sightings
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Sighting'
          description: ''
        '412':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stale'
          description: It no longer has the ETag in `If-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/sightings/{sighting_id}/settle/:
    post:
      operationId: sightings_settle
      description: Say whose sighting this is, where its bib is unknown.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: header
        name: If-Match
        schema:
          type: string
        description: The `ETag` of a `GET` of the row. If it has changed since, nothing
          is written.
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      - in: path
        name: sighting_id
        schema:
          type: integer
        required: true
      tags:
      - sightings
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SettlementRequest'
        required: true
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Sighting'
          description: ''
        '412':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stale'
          description: It no longer has the ETag in `If-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/sightings/bulk/:
    post:
      operationId: sightings_bulk
      description: All or nothing.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - sightings
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/BulkNewSightingRequest'
        required: true
      security:
      - key: []
      - {}
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/BulkSighting'
          description: ''
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/splits/:
    get:
      operationId: splits_list
      description: A runner's accepted time at a point, in seconds since that runner's
        start.
      parameters:
      - in: query
        name: bib
        schema:
          type: string
          minLength: 1
      - in: query
        name: cursor
        schema:
          type: string
          minLength: 1
          pattern: ^-?[0-9]{1,18}(\.[0-9]{1,30})?(_-?[0-9]{1,18}(\.[0-9]{1,30})?)*$
        description: As given in `next`.
      - in: query
        name: doubt
        schema:
          type: string
          minLength: 1
        description: One of none, backwards, too_fast, too_slow.
      - in: query
        name: limit
        schema:
          type: integer
          maximum: 500
          minimum: 1
          default: 100
      - in: query
        name: point
        schema:
          type: integer
          maximum: 9007199254740992
          minimum: 1
          format: int64
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      - in: query
        name: runner
        schema:
          type: integer
          maximum: 9007199254740992
          minimum: 1
          format: int64
      tags:
      - splits
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedSplitList'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
    post:
      operationId: splits_create
      description: Set a time as a person would, over any sighting. With no time left,
        the answer is 204.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: header
        name: If-Match
        schema:
          type: string
        description: The `ETag` of a `GET` of the row. If it has changed since, nothing
          is written.
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - splits
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/CorrectionRequest'
        required: true
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Split'
          description: ''
        '204':
          description: No response body
        '412':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stale'
          description: It no longer has the ETag in `If-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/splits/{split_id}/:
    get:
      operationId: splits_retrieve
      description: A runner's accepted time at a point, in seconds since that runner's
        start.
      parameters:
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      - in: path
        name: split_id
        schema:
          type: integer
        required: true
      tags:
      - splits
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Split'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/splits/{split_id}/confirm/:
    post:
      operationId: splits_confirm
      description: Clear its doubt for good.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: header
        name: If-Match
        schema:
          type: string
        description: The `ETag` of a `GET` of the row. If it has changed since, nothing
          is written.
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      - in: path
        name: split_id
        schema:
          type: integer
        required: true
      tags:
      - splits
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Split'
          description: ''
        '412':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stale'
          description: It no longer has the ETag in `If-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/splits/bulk/:
    post:
      operationId: splits_bulk
      description: All or nothing.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - splits
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/BulkCorrectionRequest'
        required: true
      security:
      - key: []
      - {}
      responses:
        '204':
          description: No response body
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/splits/export/:
    get:
      operationId: splits_export
      description: Every runner and split, as a timing file that can be imported again.
      parameters:
      - in: query
        name: extension
        schema:
          enum:
          - csv
          - xlsx
          type: string
          x-spec-enum-id: b48a7dc2cc239c88
          default: csv
          minLength: 1
        description: |-
          * `csv` - csv
          * `xlsx` - xlsx
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - splits
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            '*/*':
              schema:
                type: string
                format: binary
          description: ''
        '206':
          content:
            '*/*':
              schema:
                type: string
                format: binary
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/statements/:
    get:
      operationId: statements_list
      description: |-
        What was said of someone in a raw recording. Deleting one undoes it.

        `waits_for` is empty while it can apply. Otherwise it is kept, and applies again when it can.
      parameters:
      - in: query
        name: cursor
        schema:
          type: string
          minLength: 1
          pattern: ^-?[0-9]{1,18}(\.[0-9]{1,30})?(_-?[0-9]{1,18}(\.[0-9]{1,30})?)*$
        description: As given in `next`.
      - in: query
        name: kind
        schema:
          enum:
          - runner
          - nobody
          - reopened
          - clock
          - split
          type: string
          x-spec-enum-id: e94b5a199d93b6a9
          minLength: 1
        description: |-
          * `runner` - Runner
          * `nobody` - Not A Runner
          * `reopened` - Reopened
          * `clock` - Clock
          * `split` - Split
      - in: query
        name: limit
        schema:
          type: integer
          maximum: 500
          minimum: 1
          default: 100
      - in: query
        name: passage
        schema:
          type: integer
          maximum: 9007199254740992
          minimum: 1
          format: int64
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      - in: query
        name: recording
        schema:
          type: integer
          maximum: 9007199254740992
          minimum: 1
          format: int64
      tags:
      - statements
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedStatementList'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/statements/{statement_id}/:
    get:
      operationId: statements_retrieve
      description: |-
        What was said of someone in a raw recording. Deleting one undoes it.

        `waits_for` is empty while it can apply. Otherwise it is kept, and applies again when it can.
      parameters:
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      - in: path
        name: statement_id
        schema:
          type: integer
        required: true
      tags:
      - statements
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Statement'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
    delete:
      operationId: statements_destroy
      description: |-
        What was said of someone in a raw recording. Deleting one undoes it.

        `waits_for` is empty while it can apply. Otherwise it is kept, and applies again when it can.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: header
        name: If-Match
        schema:
          type: string
        description: The `ETag` of a `GET` of the row. If it has changed since, nothing
          is written.
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      - in: path
        name: statement_id
        schema:
          type: integer
        required: true
      tags:
      - statements
      security:
      - key: []
      - {}
      responses:
        '204':
          description: No response body
        '412':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stale'
          description: It no longer has the ETag in `If-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/stations/:
    get:
      operationId: stations_list
      description: 'The station at each point: whom it awaits, and whether it has
        closed.'
      parameters:
      - in: query
        name: cursor
        schema:
          type: string
          minLength: 1
          pattern: ^-?[0-9]{1,18}(\.[0-9]{1,30})?(_-?[0-9]{1,18}(\.[0-9]{1,30})?)*$
        description: As given in `next`.
      - in: query
        name: limit
        schema:
          type: integer
          maximum: 500
          minimum: 1
          default: 100
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - stations
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedPointStationList'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/stations/{point_id}/:
    get:
      operationId: stations_retrieve
      description: 'The station at each point: whom it awaits, and whether it has
        closed.'
      parameters:
      - in: path
        name: point_id
        schema:
          type: integer
        required: true
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - stations
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PointStation'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
    patch:
      operationId: stations_partial_update
      description: 'The station at each point: whom it awaits, and whether it has
        closed.'
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: header
        name: If-Match
        schema:
          type: string
        description: The `ETag` of a `GET` of the row. If it has changed since, nothing
          is written.
      - in: path
        name: point_id
        schema:
          type: integer
        required: true
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - stations
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedPointStationRequest'
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PointStation'
          description: ''
        '412':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stale'
          description: It no longer has the ETag in `If-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/studies/:
    get:
      operationId: studies_list
      description: |-
        The paper's tables for this race. Its job is of kind `study`.

        The newest comes first. A finished study stays until a newer one is finished.
      parameters:
      - in: query
        name: cursor
        schema:
          type: string
          minLength: 1
          pattern: ^-?[0-9]{1,18}(\.[0-9]{1,30})?(_-?[0-9]{1,18}(\.[0-9]{1,30})?)*$
        description: As given in `next`.
      - in: query
        name: limit
        schema:
          type: integer
          maximum: 500
          minimum: 1
          default: 100
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - studies
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedStudyList'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
    post:
      operationId: studies_create
      description: |-
        The paper's tables for this race. Its job is of kind `study`.

        The newest comes first. A finished study stays until a newer one is finished.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - studies
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewStudyRequest'
      security:
      - key: []
      - {}
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Study'
          description: ''
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/studies/{study_id}/:
    get:
      operationId: studies_retrieve
      description: |-
        The paper's tables for this race. Its job is of kind `study`.

        The newest comes first. A finished study stays until a newer one is finished.
      parameters:
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      - in: path
        name: study_id
        schema:
          type: integer
        required: true
      tags:
      - studies
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Study'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/studies/{study_id}/cancel/:
    post:
      operationId: studies_cancel
      description: What is done is kept.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: header
        name: If-Match
        schema:
          type: string
        description: The `ETag` of a `GET` of the row. If it has changed since, nothing
          is written.
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      - in: path
        name: study_id
        schema:
          type: integer
        required: true
      tags:
      - studies
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Study'
          description: ''
        '412':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stale'
          description: It no longer has the ETag in `If-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/studies/{study_id}/files/{file_name}/:
    get:
      operationId: studies_file
      description: A table, a figure, or the embeddings and labels as `./run study`
        reads them.
      parameters:
      - in: path
        name: file_name
        schema:
          type: string
        required: true
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      - in: path
        name: study_id
        schema:
          type: integer
        required: true
      tags:
      - studies
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            '*/*':
              schema:
                type: string
                format: binary
          description: ''
        '206':
          content:
            '*/*':
              schema:
                type: string
                format: binary
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/studies/{study_id}/resume/:
    post:
      operationId: studies_resume
      description: |-
        The paper's tables for this race. Its job is of kind `study`.

        The newest comes first. A finished study stays until a newer one is finished.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: header
        name: If-Match
        schema:
          type: string
        description: The `ETag` of a `GET` of the row. If it has changed since, nothing
          is written.
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      - in: path
        name: study_id
        schema:
          type: integer
        required: true
      tags:
      - studies
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Study'
          description: ''
        '412':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stale'
          description: It no longer has the ETag in `If-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/timing-imports/:
    get:
      operationId: timing_imports_list
      description: A timing file that was imported. Deleting it undoes the import.
      parameters:
      - in: query
        name: cursor
        schema:
          type: string
          minLength: 1
          pattern: ^-?[0-9]{1,18}(\.[0-9]{1,30})?(_-?[0-9]{1,18}(\.[0-9]{1,30})?)*$
        description: As given in `next`.
      - in: query
        name: limit
        schema:
          type: integer
          maximum: 500
          minimum: 1
          default: 100
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - timing-imports
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedTimingImportList'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
    post:
      operationId: timing_imports_create
      description: All or nothing. A file that changes nothing gets 204, and an open
        question 400.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - timing-imports
      requestBody:
        content:
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/TimingFileRequest'
        required: true
      security:
      - key: []
      - {}
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TimingImport'
          description: ''
        '204':
          description: No response body
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
        '507':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The server's disk is full.
        '503':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The file storage is down.
  /api/v1/races/{race_id}/timing-imports/{import_id}/:
    get:
      operationId: timing_imports_retrieve
      description: A timing file that was imported. Deleting it undoes the import.
      parameters:
      - in: path
        name: import_id
        schema:
          type: integer
        required: true
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - timing-imports
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TimingImport'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
    delete:
      operationId: timing_imports_destroy
      description: A timing file that was imported. Deleting it undoes the import.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: header
        name: If-Match
        schema:
          type: string
        description: The `ETag` of a `GET` of the row. If it has changed since, nothing
          is written.
      - in: path
        name: import_id
        schema:
          type: integer
        required: true
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - timing-imports
      security:
      - key: []
      - {}
      responses:
        '204':
          description: No response body
        '412':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stale'
          description: It no longer has the ETag in `If-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/timing-imports/{import_id}/impact/:
    get:
      operationId: timing_imports_impact
      description: What undoing the import would remove or set aside.
      parameters:
      - in: path
        name: import_id
        schema:
          type: integer
        required: true
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - timing-imports
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Impact'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/timing-imports/preview/:
    post:
      operationId: timing_imports_preview
      description: What importing the file would do, and what it needs answered. Nothing
        is stored.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - timing-imports
      requestBody:
        content:
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/TimingFileRequest'
        required: true
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Preview'
          description: ''
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
        '507':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The server's disk is full.
        '503':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The file storage is down.
  /api/v1/races/{race_id}/tracks/:
    get:
      operationId: tracks_list
      description: One person's window of 1 to 7 s in a recording, at 25 frames a
        second.
      parameters:
      - in: query
        name: cursor
        schema:
          type: string
          minLength: 1
          pattern: ^-?[0-9]{1,18}(\.[0-9]{1,30})?(_-?[0-9]{1,18}(\.[0-9]{1,30})?)*$
        description: As given in `next`.
      - in: query
        name: limit
        schema:
          type: integer
          maximum: 500
          minimum: 1
          default: 100
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      - in: query
        name: recording
        schema:
          type: integer
          maximum: 9007199254740992
          minimum: 1
          format: int64
      tags:
      - tracks
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedTrackList'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/tracks/{track_id}/:
    get:
      operationId: tracks_retrieve
      description: One person's window of 1 to 7 s in a recording, at 25 frames a
        second.
      parameters:
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      - in: path
        name: track_id
        schema:
          type: integer
        required: true
      tags:
      - tracks
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Track'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/tracks/{track_id}/previews/{kind}/:
    get:
      operationId: tracks_preview
      description: A JPEG or an MP4, with byte ranges.
      parameters:
      - in: path
        name: kind
        schema:
          type: string
        required: true
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      - in: path
        name: track_id
        schema:
          type: integer
        required: true
      tags:
      - tracks
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            '*/*':
              schema:
                type: string
                format: binary
          description: ''
        '206':
          content:
            '*/*':
              schema:
                type: string
                format: binary
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/uploads/:
    post:
      operationId: uploads_create
      description: tus 1.0, with creation, termination and expiration, for any stock
        client.
      parameters:
      - in: header
        name: Tus-Resumable
        schema:
          type: string
          enum:
          - 1.0.0
        required: true
      - in: header
        name: Upload-Length
        schema:
          type: integer
        required: true
      - in: header
        name: Upload-Metadata
        schema:
          type: string
        description: '`filename`, and `kind` as `raw` if it is.'
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - uploads
      security:
      - key: []
      - {}
      responses:
        '201':
          description: No response body
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
        '507':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The server's disk is full.
        '503':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The file storage is down.
  /api/v1/races/{race_id}/uploads/{upload_id}/:
    get:
      operationId: uploads_retrieve
      description: HEAD gives the offset. Once all is in, GET waits until it is stored,
        and names it.
      parameters:
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      - in: path
        name: upload_id
        schema:
          type: integer
        required: true
      tags:
      - uploads
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Upload'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
        '507':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The server's disk is full.
        '503':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The file storage is down.
    patch:
      operationId: uploads_partial_update
      description: tus 1.0, with creation, termination and expiration, for any stock
        client.
      parameters:
      - in: header
        name: Tus-Resumable
        schema:
          type: string
          enum:
          - 1.0.0
        required: true
      - in: header
        name: Upload-Offset
        schema:
          type: integer
        required: true
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      - in: path
        name: upload_id
        schema:
          type: integer
        required: true
      tags:
      - uploads
      requestBody:
        content:
          application/offset+octet-stream:
            schema:
              type: string
              format: binary
      security:
      - key: []
      - {}
      responses:
        '204':
          description: No response body
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
        '507':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The server's disk is full.
        '503':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The file storage is down.
    delete:
      operationId: uploads_destroy
      description: tus 1.0, with creation, termination and expiration, for any stock
        client.
      parameters:
      - in: header
        name: Tus-Resumable
        schema:
          type: string
          enum:
          - 1.0.0
        required: true
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      - in: path
        name: upload_id
        schema:
          type: integer
        required: true
      tags:
      - uploads
      security:
      - key: []
      - {}
      responses:
        '204':
          description: No response body
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
        '507':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The server's disk is full.
        '503':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The file storage is down.
  /api/v1/races/{race_id}/volunteer-links/:
    get:
      operationId: volunteer_links_list
      description: Types bibs and uploads footage at one place. Deleting it revokes
        it.
      parameters:
      - in: query
        name: cursor
        schema:
          type: string
          minLength: 1
          pattern: ^-?[0-9]{1,18}(\.[0-9]{1,30})?(_-?[0-9]{1,18}(\.[0-9]{1,30})?)*$
        description: As given in `next`.
      - in: query
        name: limit
        schema:
          type: integer
          maximum: 500
          minimum: 1
          default: 100
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - volunteer-links
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedVolunteerLinkList'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
    post:
      operationId: volunteer_links_create
      description: Types bibs and uploads footage at one place. Deleting it revokes
        it.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - volunteer-links
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/VolunteerLinkRequest'
        required: true
      security:
      - key: []
      - {}
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/VolunteerLink'
          description: ''
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/volunteer-links/{link_id}/:
    get:
      operationId: volunteer_links_retrieve
      description: Types bibs and uploads footage at one place. Deleting it revokes
        it.
      parameters:
      - in: path
        name: link_id
        schema:
          type: integer
        required: true
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - volunteer-links
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/VolunteerLink'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
    delete:
      operationId: volunteer_links_destroy
      description: Types bibs and uploads footage at one place. Deleting it revokes
        it.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: header
        name: If-Match
        schema:
          type: string
        description: The `ETag` of a `GET` of the row. If it has changed since, nothing
          is written.
      - in: path
        name: link_id
        schema:
          type: integer
        required: true
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - volunteer-links
      security:
      - key: []
      - {}
      responses:
        '204':
          description: No response body
        '412':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stale'
          description: It no longer has the ETag in `If-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/volunteer-links/for-all/:
    post:
      operationId: volunteer_links_for_all
      description: A link for each place of the whole event, as on the sheet of QR
        codes.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - volunteer-links
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                type: array
                items:
                  $ref: '#/components/schemas/VolunteerLink'
          description: ''
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/watch-list/:
    get:
      operationId: watch_list_list
      description: Clips in which the runner is much slower than the others. It is
        no medical assessment.
      parameters:
      - in: query
        name: cursor
        schema:
          type: string
          minLength: 1
          pattern: ^-?[0-9]{1,18}(\.[0-9]{1,30})?(_-?[0-9]{1,18}(\.[0-9]{1,30})?)*$
        description: As given in `next`.
      - in: query
        name: limit
        schema:
          type: integer
          maximum: 500
          minimum: 1
          default: 100
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - watch-list
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedWatchedList'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/waves/:
    get:
      operationId: waves_list
      description: Timing files make waves. One without a start starts with the gun.
      parameters:
      - in: query
        name: cursor
        schema:
          type: string
          minLength: 1
          pattern: ^-?[0-9]{1,18}(\.[0-9]{1,30})?(_-?[0-9]{1,18}(\.[0-9]{1,30})?)*$
        description: As given in `next`.
      - in: query
        name: limit
        schema:
          type: integer
          maximum: 500
          minimum: 1
          default: 100
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      tags:
      - waves
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedWaveList'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/races/{race_id}/waves/{wave_id}/:
    get:
      operationId: waves_retrieve
      description: Timing files make waves. One without a start starts with the gun.
      parameters:
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      - in: path
        name: wave_id
        schema:
          type: integer
        required: true
      tags:
      - waves
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Wave'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
    patch:
      operationId: waves_partial_update
      description: Timing files make waves. One without a start starts with the gun.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: header
        name: If-Match
        schema:
          type: string
        description: The `ETag` of a `GET` of the row. If it has changed since, nothing
          is written.
      - in: path
        name: race_id
        schema:
          type: integer
        required: true
      - in: path
        name: wave_id
        schema:
          type: integer
        required: true
      tags:
      - waves
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedWaveRequest'
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Wave'
          description: ''
        '412':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stale'
          description: It no longer has the ETag in `If-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/team-models/:
    get:
      operationId: team_models_list
      description: A race with no model of its own uses the one that fits it. Changes
        take an owner's key.
      parameters:
      - in: query
        name: cursor
        schema:
          type: string
          minLength: 1
          pattern: ^-?[0-9]{1,18}(\.[0-9]{1,30})?(_-?[0-9]{1,18}(\.[0-9]{1,30})?)*$
        description: As given in `next`.
      - in: query
        name: limit
        schema:
          type: integer
          maximum: 500
          minimum: 1
          default: 100
      tags:
      - team-models
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedTeamModelList'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
    post:
      operationId: team_models_create
      description: Upload a model file. One that is damaged, newer or from another
        recipe is refused.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      tags:
      - team-models
      requestBody:
        content:
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/ModelFileRequest'
        required: true
      security:
      - key: []
      - {}
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TeamModel'
          description: ''
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
        '507':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The server's disk is full.
        '503':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: The file storage is down.
  /api/v1/team-models/{team_model_id}/:
    get:
      operationId: team_models_retrieve
      description: A race with no model of its own uses the one that fits it. Changes
        take an owner's key.
      parameters:
      - in: path
        name: team_model_id
        schema:
          type: integer
        required: true
      tags:
      - team-models
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TeamModel'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
    delete:
      operationId: team_models_destroy
      description: Its predictions go too, and races that used it choose again.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: header
        name: If-Match
        schema:
          type: string
        description: The `ETag` of a `GET` of the row. If it has changed since, nothing
          is written.
      - in: path
        name: team_model_id
        schema:
          type: integer
        required: true
      tags:
      - team-models
      security:
      - key: []
      - {}
      responses:
        '204':
          description: No response body
        '412':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stale'
          description: It no longer has the ETag in `If-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/team-models/{team_model_id}/file/:
    get:
      operationId: team_models_file
      description: The file that `predict` and another site take.
      parameters:
      - in: path
        name: team_model_id
        schema:
          type: integer
        required: true
      tags:
      - team-models
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            '*/*':
              schema:
                type: string
                format: binary
          description: ''
        '206':
          content:
            '*/*':
              schema:
                type: string
                format: binary
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/team-models/train/:
    post:
      operationId: team_models_train
      description: Train one model on these races' labelled clips. It is listed once
        the job is done.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      tags:
      - team-models
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/TeamTrainingRequest'
        required: true
      security:
      - key: []
      - {}
      responses:
        '202':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
          description: ''
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/webhooks/:
    get:
      operationId: webhooks_list
      description: An address that is told of the team's news. These take an owner's
        key.
      parameters:
      - in: query
        name: cursor
        schema:
          type: string
          minLength: 1
          pattern: ^-?[0-9]{1,18}(\.[0-9]{1,30})?(_-?[0-9]{1,18}(\.[0-9]{1,30})?)*$
        description: As given in `next`.
      - in: query
        name: limit
        schema:
          type: integer
          maximum: 500
          minimum: 1
          default: 100
      tags:
      - webhooks
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedWebhookList'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
    post:
      operationId: webhooks_create
      description: An address that is told of the team's news. These take an owner's
        key.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      tags:
      - webhooks
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/WebhookRequest'
        required: true
      security:
      - key: []
      - {}
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Webhook'
          description: ''
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
  /api/v1/webhooks/{webhook_id}/:
    get:
      operationId: webhooks_retrieve
      description: An address that is told of the team's news. These take an owner's
        key.
      parameters:
      - in: path
        name: webhook_id
        schema:
          type: integer
        required: true
      tags:
      - webhooks
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Webhook'
          description: ''
        '304':
          description: It still has the ETag in `If-None-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
    patch:
      operationId: webhooks_partial_update
      description: An address that is told of the team's news. These take an owner's
        key.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: header
        name: If-Match
        schema:
          type: string
        description: The `ETag` of a `GET` of the row. If it has changed since, nothing
          is written.
      - in: path
        name: webhook_id
        schema:
          type: integer
        required: true
      tags:
      - webhooks
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedWebhookRequest'
      security:
      - key: []
      - {}
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Webhook'
          description: ''
        '412':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stale'
          description: It no longer has the ETag in `If-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
    delete:
      operationId: webhooks_destroy
      description: An address that is told of the team's news. These take an owner's
        key.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: Any unique text. Sending the write again with it gives the first
          answer again.
      - in: header
        name: If-Match
        schema:
          type: string
        description: The `ETag` of a `GET` of the row. If it has changed since, nothing
          is written.
      - in: path
        name: webhook_id
        schema:
          type: integer
        required: true
      tags:
      - webhooks
      security:
      - key: []
      - {}
      responses:
        '204':
          description: No response body
        '412':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stale'
          description: It no longer has the ETag in `If-Match`.
        4XX:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
          description: Refused. With 429, `Retry-After` gives the seconds to wait.
components:
  schemas:
    Arrival:
      type: object
      description: In seconds after the gun. Early to late is the 80% interval.
      properties:
        point:
          type: integer
        expected_seconds:
          type: integer
        early_seconds:
          type: integer
        late_seconds:
          type: integer
        may_miss_cutoff:
          type: boolean
        spare_seconds:
          type: integer
          readOnly: true
          nullable: true
          description: Before the cut-off, and negative if over it. It shrinks while
            a runner is late.
        cutoff_chance:
          type: number
          format: double
          readOnly: true
          nullable: true
          description: 'From 0 to 1: of arriving after this point''s cut-off, if they
            carry on.'
      required:
      - cutoff_chance
      - early_seconds
      - expected_seconds
      - late_seconds
      - may_miss_cutoff
      - point
      - spare_seconds
    Attempt:
      type: object
      properties:
        at:
          type: string
          format: date-time
          readOnly: true
        http_status:
          type: integer
          readOnly: true
          nullable: true
        problem:
          type: string
          readOnly: true
      required:
      - at
      - http_status
      - problem
    Attention:
      type: object
      properties:
        position:
          type: integer
        runner:
          type: integer
        bib:
          type: string
        reasons:
          type: array
          items:
            $ref: '#/components/schemas/Reason'
        acknowledgement:
          type: integer
          readOnly: true
          nullable: true
          description: The note. Null again once a reason is new or worse.
        last_point:
          type: integer
          readOnly: true
          nullable: true
        last_seen_seconds:
          type: integer
          readOnly: true
          nullable: true
          description: After the gun.
        clip:
          type: integer
          readOnly: true
          nullable: true
          description: Their latest.
      required:
      - acknowledgement
      - bib
      - clip
      - last_point
      - last_seen_seconds
      - position
      - reasons
      - runner
    BulkCorrectionRequest:
      type: object
      properties:
        splits:
          type: array
          items:
            $ref: '#/components/schemas/CorrectionRequest'
          maxItems: 1000
      required:
      - splits
    BulkNewSightingRequest:
      type: object
      properties:
        sightings:
          type: array
          items:
            $ref: '#/components/schemas/NewSightingRequest'
          maxItems: 1000
      required:
      - sightings
    BulkSighting:
      type: object
      properties:
        sightings:
          type: array
          items:
            $ref: '#/components/schemas/Sighting'
          maxItems: 1000
      required:
      - sightings
    Camera:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        place:
          type: integer
          description: It cannot be changed.
        name:
          type: string
          maxLength: 200
        side:
          enum:
          - in
          - out
          type: string
          description: |-
            * `in` - In
            * `out` - Out
          x-spec-enum-id: 0f24e466029e9822
        clock_offset_seconds:
          type: number
          format: double
          maximum: 4294967296
          minimum: -4294967296
          nullable: true
          description: Added to its clock to give the true time. Null estimates it
            from the splits.
        rules:
          description: '`line`, `both_ways` and `ignored`, as shares of the picture.'
        is_public:
          type: boolean
          description: It films a public finish, so runners' clips blur nobody. For
            an owner's key.
      required:
      - id
      - name
      - place
    CameraRequest:
      type: object
      properties:
        place:
          type: integer
          description: It cannot be changed.
        name:
          type: string
          minLength: 1
          maxLength: 200
        side:
          enum:
          - in
          - out
          type: string
          description: |-
            * `in` - In
            * `out` - Out
          x-spec-enum-id: 0f24e466029e9822
        clock_offset_seconds:
          type: number
          format: double
          maximum: 4294967296
          minimum: -4294967296
          nullable: true
          description: Added to its clock to give the true time. Null estimates it
            from the splits.
        rules:
          description: '`line`, `both_ways` and `ignored`, as shares of the picture.'
        is_public:
          type: boolean
          description: It films a public finish, so runners' clips blur nobody. For
            an owner's key.
      required:
      - name
      - place
    Candidate:
      type: object
      properties:
        runner:
          type: integer
        point:
          type: integer
        chance:
          type: number
          format: double
        late_seconds:
          type: number
          format: double
          readOnly: true
          nullable: true
      required:
      - chance
      - late_seconds
      - point
      - runner
    Change:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        at:
          type: string
          format: date-time
          readOnly: true
        kind:
          enum:
          - split
          - details
          - match
          - model
          - permission
          - deletion
          type: string
          description: |-
            * `split` - Splits
            * `details` - Course and runners
            * `match` - Matches
            * `model` - Models
            * `permission` - Permissions
            * `deletion` - Deletions
          x-spec-enum-id: 717b03f2308a501d
          readOnly: true
        who:
          type: string
          readOnly: true
        subject:
          type: string
          readOnly: true
        old:
          type: string
          readOnly: true
        new:
          type: string
          readOnly: true
        runner:
          type: integer
          readOnly: true
          nullable: true
        codes:
          allOf:
          - $ref: '#/components/schemas/Codes'
          readOnly: true
          description: What the English is made from.
      required:
      - at
      - codes
      - id
      - kind
      - new
      - old
      - runner
      - subject
      - who
    Chip:
      type: object
      properties:
        code:
          type: string
          maxLength: 32
          pattern: ^[^\u0000-\u001f\u007f]*$
        bib:
          description: Empty takes the chip off the list.
          oneOf:
          - type: string
            maxLength: 20
            pattern: ^[^\u0000-\u001f\u007f]*$
          - type: string
            maxLength: 0
      required:
      - bib
      - code
    ChipListRequest:
      type: object
      properties:
        chips:
          type: array
          items:
            $ref: '#/components/schemas/ChipRequest'
      required:
      - chips
    ChipRequest:
      type: object
      properties:
        code:
          type: string
          minLength: 1
          maxLength: 32
          pattern: ^[^\u0000-\u001f\u007f]*$
        bib:
          description: Empty takes the chip off the list.
          oneOf:
          - type: string
            maxLength: 20
            pattern: ^[^\u0000-\u001f\u007f]*$
          - type: string
            maxLength: 0
      required:
      - bib
      - code
    Clip:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        recording:
          type: integer
          readOnly: true
        name:
          type: string
          readOnly: true
        state:
          enum:
          - working
          - asking
          - stopped
          - ready
          type: string
          description: |-
            * `working` - working
            * `asking` - asking
            * `stopped` - stopped
            * `ready` - ready
          x-spec-enum-id: 4e77b09d5d8e618b
          readOnly: true
        job:
          type: integer
          readOnly: true
          nullable: true
        doubt:
          type: string
          readOnly: true
        track:
          type: integer
          nullable: true
          description: Who the runner is, among the tracks of its recording.
        bib:
          type: string
          maxLength: 20
        runner:
          type: integer
          readOnly: true
          nullable: true
        point:
          type: integer
          nullable: true
        actual_seconds:
          type: number
          format: double
          readOnly: true
          nullable: true
        predicted_seconds:
          type: number
          format: double
          readOnly: true
          nullable: true
        low_seconds:
          type: number
          format: double
          readOnly: true
          nullable: true
        high_seconds:
          type: number
          format: double
          readOnly: true
          nullable: true
        is_simulated:
          type: boolean
          readOnly: true
          description: The model in use learnt from a simulated race.
      required:
      - actual_seconds
      - doubt
      - high_seconds
      - id
      - is_simulated
      - job
      - low_seconds
      - name
      - predicted_seconds
      - recording
      - runner
      - state
    Codes:
      type: object
      description: Each is plain text, an object with a `code` or a `message` and
        its values, or a list.
      properties:
        who: {}
        subject: {}
        old: {}
        new: {}
      required:
      - new
      - old
      - subject
      - who
    Column:
      type: object
      properties:
        number:
          type: integer
        header:
          type: string
        meaning:
          type: string
          description: One of ignored, bib, name, first_name, last_name, status, dropped,
            drop_point, drop_time, rank, race, wave, start_time, start_offset, time_in,
            time_out, total, point, side, lap, date, distance, cutoff, climb, altitude,
            sex, age, birth_year, category, club, country, emergency_phone. The answer
            `column:HEADER` changes it.
      required:
      - header
      - meaning
      - number
    Comparison:
      type: object
      properties:
        better:
          type: integer
          description: The id of the model with the lower error.
        first: {}
        second: {}
        lead: {}
      required:
      - better
      - first
      - lead
      - second
    CopyRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          default: ''
          description: By default its own, with the new year.
          maxLength: 200
        first_day:
          type: string
          format: date
          nullable: true
          description: By default the same weekend of the next year.
    CorrectionRequest:
      type: object
      properties:
        runner:
          type: integer
        point:
          type: integer
        in_seconds:
          type: number
          format: double
          maximum: 8640000
          minimum: 0
          nullable: true
          description: Null clears it.
        out_seconds:
          type: number
          format: double
          maximum: 8640000
          minimum: 0
          nullable: true
          description: Null clears it.
      required:
      - point
      - runner
    Deletion:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        recording:
          type: integer
          readOnly: true
        name:
          type: string
          readOnly: true
        is_raw:
          type: boolean
          readOnly: true
        bib:
          type: string
          readOnly: true
        point:
          type: integer
          readOnly: true
          nullable: true
        deleted_at:
          type: string
          format: date-time
          readOnly: true
        purged_at:
          type: string
          format: date-time
          readOnly: true
          description: When it goes for good.
      required:
      - bib
      - deleted_at
      - id
      - is_raw
      - name
      - point
      - purged_at
      - recording
    Delivery:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        webhook:
          type: integer
          readOnly: true
        topic:
          enum:
          - job.finished
          - prediction.created
          - report.created
          - runner.overdue
          type: string
          description: |-
            * `job.finished` - A job has finished or failed
            * `prediction.created` - There are new predictions
            * `report.created` - There is a new report
            * `runner.overdue` - A runner is overdue
          x-spec-enum-id: 00e52384c75b9886
          readOnly: true
        payload:
          readOnly: true
        status:
          enum:
          - waiting
          - delivered
          - failed
          type: string
          description: |-
            * `waiting` - Waiting
            * `delivered` - Delivered
            * `failed` - Failed
          x-spec-enum-id: afadd52b92d70a60
          readOnly: true
        created_at:
          type: string
          format: date-time
          readOnly: true
        due_at:
          type: string
          format: date-time
          readOnly: true
        attempts:
          type: array
          items:
            $ref: '#/components/schemas/Attempt'
          readOnly: true
      required:
      - attempts
      - created_at
      - due_at
      - id
      - payload
      - status
      - topic
      - webhook
    Drop:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        runner:
          type: integer
          nullable: true
          description: Null while the bib is nobody's, or shared.
        bib:
          type: string
          readOnly: true
        place:
          type: integer
          readOnly: true
          nullable: true
        at:
          type: string
          format: date-time
          readOnly: true
        received_at:
          type: string
          format: date-time
          readOnly: true
        reason:
          enum:
          - tired
          - injured
          - unwell
          - cutoff
          - weather
          - other
          type: string
          description: |-
            * `tired` - Too tired
            * `injured` - Injury
            * `unwell` - Feels unwell
            * `cutoff` - Cut-off
            * `weather` - Weather
            * `other` - Other or not known
          x-spec-enum-id: 4ab058aa360167df
          readOnly: true
        note:
          type: string
          readOnly: true
      required:
      - at
      - bib
      - id
      - note
      - place
      - reason
      - received_at
      - runner
    EditionFit:
      type: object
      properties:
        name:
          type: string
        is_used:
          type: boolean
        changed_points:
          type: array
          items:
            type: integer
          description: Its times on the way to these do not fit.
      required:
      - changed_points
      - is_used
      - name
    EditionRequest:
      type: object
      properties:
        edition:
          type: integer
      required:
      - edition
    Embedding:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        clip:
          type: integer
          readOnly: true
        recipe:
          type: string
          readOnly: true
        context:
          type: string
          readOnly: true
      required:
      - clip
      - context
      - id
      - recipe
    Erasure:
      type: object
      properties:
        still_shown:
          type: array
          items:
            $ref: '#/components/schemas/StillShown'
          description: They stay, since they show others too.
      required:
      - still_shown
    Error:
      type: object
      properties:
        code:
          type: string
          description: Stable, for programs.
        message:
          type: string
          description: One sentence, for people.
        problems:
          type: object
          additionalProperties:
            type: array
            items:
              type: string
          description: By the path of each field at fault, such as `sightings.3.bib`.
      required:
      - code
      - message
      - problems
    Event:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        name:
          type: string
          maxLength: 200
        time_zone:
          type: string
        units:
          enum:
          - metric
          - imperial
          type: string
          x-spec-enum-id: 1355c1560a117c91
          description: |-
            What pages show. The API keeps to km and metres.

            * `metric` - Kilometres and metres
            * `imperial` - Miles and feet
        copied_from:
          type: integer
          readOnly: true
          nullable: true
      required:
      - copied_from
      - id
      - name
    EventRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 200
        time_zone:
          type: string
          minLength: 1
        units:
          enum:
          - metric
          - imperial
          type: string
          x-spec-enum-id: 1355c1560a117c91
          description: |-
            What pages show. The API keeps to km and metres.

            * `metric` - Kilometres and metres
            * `imperial` - Miles and feet
      required:
      - name
    Feed:
      type: object
      properties:
        id:
          type: string
          readOnly: true
        name:
          type: string
          maxLength: 100
        url:
          type: string
          readOnly: true
        heard_at:
          type: string
          format: date-time
          readOnly: true
          nullable: true
        read_count:
          type: integer
          readOnly: true
        refusal:
          type: string
          readOnly: true
        refused_at:
          type: string
          format: date-time
          readOnly: true
          nullable: true
      required:
      - heard_at
      - id
      - name
      - read_count
      - refusal
      - refused_at
      - url
    FeedRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 100
      required:
      - name
    Forecast:
      type: object
      properties:
        runner:
          type: integer
        bib:
          type: string
        state:
          enum:
          - not_started
          - due
          - unreported
          - overdue
          - finished
          - dropped
          type: string
          description: |-
            * `not_started` - not_started
            * `due` - due
            * `unreported` - unreported
            * `overdue` - overdue
            * `finished` - finished
            * `dropped` - dropped
          x-spec-enum-id: 83e6bf1882162ef7
        has_finished:
          type: boolean
        has_dropped:
          type: boolean
        is_seen_after_drop:
          type: boolean
          description: Marked as dropped but seen since. Short of the finish, followed
            as if on course.
        overdue_seconds:
          type: integer
          readOnly: true
          nullable: true
        overdue_reason:
          enum:
          - missed
          - station_in_doubt
          - past_cutoff
          - no_forecast
          - not_seen_to_start
          - null
          type: string
          description: |-
            * `missed` - missed
            * `station_in_doubt` - station_in_doubt
            * `past_cutoff` - past_cutoff
            * `no_forecast` - no_forecast
            * `not_seen_to_start` - not_seen_to_start
          x-spec-enum-id: a56b649c2ae086a3
          readOnly: true
          nullable: true
        is_unreported:
          type: boolean
          description: Past due at a station that is silent or misses runners, and
            not overdue yet.
        is_unforecast:
          type: boolean
          description: Unseen for an hour, with no forecast by which to judge that.
        missed_cutoff:
          allOf:
          - $ref: '#/components/schemas/MissedCutoff'
          readOnly: true
          nullable: true
        last_is_doubted:
          type: boolean
        has_skipped_stations:
          type: boolean
          description: The two stations before their latest time missed them, so it
            may be another's.
        last_point:
          type: integer
          readOnly: true
          nullable: true
        last_seen_seconds:
          type: integer
          readOnly: true
          nullable: true
          description: After the gun.
        route_km:
          type: number
          format: double
          readOnly: true
          nullable: true
          description: Where on the race's route they are expected to be.
        drop_chance:
          type: number
          format: double
          readOnly: true
          nullable: true
          description: 'From 0 to 1: of not finishing, as of their last split. Null
            unless on course.'
        arrivals:
          type: array
          items:
            $ref: '#/components/schemas/Arrival'
      required:
      - arrivals
      - bib
      - drop_chance
      - has_dropped
      - has_finished
      - has_skipped_stations
      - is_seen_after_drop
      - is_unforecast
      - is_unreported
      - last_is_doubted
      - last_point
      - last_seen_seconds
      - missed_cutoff
      - overdue_reason
      - overdue_seconds
      - route_km
      - runner
      - state
    Gait:
      type: object
      description: |-
        A measure is null where it is too unclear, or where too few others were filmed.

        `others` moved in the same way at the same place and hour, and `others_running_share` is of all
        who passed then.
      properties:
        clip:
          type: integer
        runner:
          type: integer
          readOnly: true
          nullable: true
        point:
          type: integer
          readOnly: true
          nullable: true
        is_running:
          type: boolean
          readOnly: true
          nullable: true
        own:
          $ref: '#/components/schemas/GaitMeasures'
        others:
          $ref: '#/components/schemas/GaitMeasures'
        others_are_assumed:
          type: boolean
          description: Hardly anyone moved in the same way, so `others` is worked
            out from the rest.
        others_running_share:
          type: number
          format: double
          readOnly: true
          nullable: true
        earlier_clip:
          type: integer
          readOnly: true
          nullable: true
        is_on_watch_list:
          type: boolean
      required:
      - clip
      - earlier_clip
      - is_on_watch_list
      - is_running
      - others
      - others_are_assumed
      - others_running_share
      - own
      - point
      - runner
    GaitMeasures:
      type: object
      properties:
        cadence_spm:
          type: number
          format: double
          readOnly: true
          nullable: true
          description: Steps a minute.
        speed_mps:
          type: number
          format: double
          readOnly: true
          nullable: true
          description: 'Rough: it assumes a body 1.72 m tall and a camera''s view
            of 50 degrees.'
        step_m:
          type: number
          format: double
          readOnly: true
          nullable: true
          description: 'Rough: it assumes a body 1.72 m tall and a camera''s view
            of 50 degrees.'
      required:
      - cadence_spm
      - speed_mps
      - step_m
    Gap:
      type: object
      properties:
        began_at:
          type: string
          format: date-time
        ended_at:
          type: string
          format: date-time
      required:
      - began_at
      - ended_at
    GpxRequest:
      type: object
      properties:
        file:
          type: string
          format: binary
      required:
      - file
    Impact:
      type: object
      description: What an action would remove or set aside. Asking changes nothing.
      properties:
        runners_removed:
          type: integer
        times_removed:
          type: integer
        clips_removed:
          type: integer
        models_removed:
          type: integer
        details_removed:
          type: integer
        links_closed:
          type: integer
        sightings_waiting:
          type: integer
        clips_relabelled:
          type: integer
        drops_moved:
          type: integer
        races_losing_model:
          type: integer
        sentences:
          type: array
          items:
            type: string
      required:
      - clips_relabelled
      - clips_removed
      - details_removed
      - drops_moved
      - links_closed
      - models_removed
      - races_losing_model
      - runners_removed
      - sentences
      - sightings_waiting
      - times_removed
    Job:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        url:
          type: string
          readOnly: true
        kind:
          type: string
          readOnly: true
        status:
          enum:
          - waiting
          - running
          - done
          - failed
          - cancelled
          type: string
          description: |-
            * `waiting` - Waiting
            * `running` - Running
            * `done` - Done
            * `failed` - Failed
            * `cancelled` - Cancelled
          x-spec-enum-id: cd2f36cd136ae5b1
          readOnly: true
        share_done:
          type: number
          format: double
          readOnly: true
        outlook:
          type: string
          readOnly: true
          description: What it does or waits for.
        reason:
          type: string
          readOnly: true
        started_at:
          type: string
          format: date-time
          readOnly: true
          nullable: true
        finished_at:
          type: string
          format: date-time
          readOnly: true
          nullable: true
        clip:
          type: integer
          readOnly: true
          nullable: true
        prediction:
          allOf:
          - $ref: '#/components/schemas/Prediction'
          nullable: true
          readOnly: true
          description: Of its clip, once there is a model.
      required:
      - clip
      - finished_at
      - id
      - kind
      - outlook
      - prediction
      - reason
      - share_done
      - started_at
      - status
      - url
    LiveCamera:
      type: object
      properties:
        id:
          type: integer
          maximum: 9007199254740992
          minimum: 1
          format: int64
          description: The same as in `cameras/`.
        place:
          type: integer
          maximum: 9007199254740992
          minimum: 1
          format: int64
        name:
          type: string
        heard_at:
          type: string
          format: date-time
          nullable: true
          description: When footage last came.
        is_filming:
          type: boolean
          readOnly: true
        is_dismissed:
          type: boolean
        warnings:
          type: array
          items:
            type: string
          readOnly: true
          description: As the board has them.
        gaps:
          type: array
          items:
            $ref: '#/components/schemas/Gap'
          readOnly: true
          description: Whoever passed then is missing.
      required:
      - gaps
      - heard_at
      - id
      - is_filming
      - name
      - place
      - warnings
    Mat:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        name:
          type: string
          readOnly: true
        place:
          type: integer
          nullable: true
        side:
          enum:
          - in
          - out
          type: string
          description: |-
            * `in` - In
            * `out` - Out
          x-spec-enum-id: 0f24e466029e9822
        is_ignored:
          type: boolean
        read_count:
          type: integer
          readOnly: true
        last_read_at:
          type: string
          format: date-time
          readOnly: true
          nullable: true
      required:
      - id
      - last_read_at
      - name
      - read_count
    MatchedEditionRequest:
      type: object
      properties:
        edition:
          type: integer
        points:
          type: array
          items:
            type: integer
            maximum: 9007199254740992
            minimum: 1
            format: int64
            nullable: true
          description: For each point of this race, that of the edition. By default,
            by name.
          maxItems: 500
      required:
      - edition
    MissedCutoff:
      type: object
      properties:
        point:
          type: integer
        cutoff_seconds:
          type: integer
          description: After the gun.
        has_arrived:
          type: boolean
        over_seconds:
          type: integer
          description: From the cut-off to their arrival, or else to now.
      required:
      - cutoff_seconds
      - has_arrived
      - over_seconds
      - point
    ModelFileRequest:
      type: object
      properties:
        file:
          type: string
          format: binary
          description: As `train` writes it, or as it was downloaded.
        name:
          type: string
          minLength: 1
          maxLength: 200
      required:
      - file
    ModelVersion:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        version:
          type: integer
          readOnly: true
        recipe:
          type: string
          readOnly: true
        config:
          type: string
          readOnly: true
        regressor:
          type: string
          readOnly: true
        library_versions:
          readOnly: true
        is_simulated:
          type: boolean
          readOnly: true
        created_at:
          type: string
          format: date-time
          readOnly: true
      required:
      - config
      - created_at
      - id
      - is_simulated
      - library_versions
      - recipe
      - regressor
      - version
    MoveRequest:
      type: object
      properties:
        race:
          type: integer
          description: Another of the same event.
      required:
      - race
    NewClipRequest:
      type: object
      properties:
        file:
          type: string
          format: binary
        name:
          type: string
          minLength: 1
          description: With any folders, such as `Falcon Pass/417.mp4`. By default
            the file's own.
          maxLength: 1000
        bib:
          type: string
          minLength: 1
          description: By default read from the name.
          maxLength: 20
        point:
          type: integer
          description: By default read from the name.
      required:
      - file
    NewDropRequest:
      type: object
      properties:
        runner:
          type: integer
        reason:
          enum:
          - tired
          - injured
          - unwell
          - cutoff
          - weather
          - other
          type: string
          description: |-
            * `tired` - Too tired
            * `injured` - Injury
            * `unwell` - Feels unwell
            * `cutoff` - Cut-off
            * `weather` - Weather
            * `other` - Other or not known
          x-spec-enum-id: 4ab058aa360167df
        note:
          type: string
          maxLength: 500
        place:
          type: integer
          description: With `at`. By default at their last point, now.
        at:
          type: string
          format: date-time
      required:
      - runner
    NewPointRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 200
        km:
          type: number
          format: double
          maximum: 100000
          minimum: 0
          nullable: true
        cutoff_seconds:
          type: number
          format: double
          maximum: 8640000
          minimum: 0
          nullable: true
      required:
      - name
    NewRaceRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 200
        start:
          type: string
          format: date-time
          nullable: true
        event:
          type: integer
          description: By default a new one.
        time_zone:
          type: string
          minLength: 1
          default: UTC
          description: For a new event.
        points:
          type: array
          items:
            $ref: '#/components/schemas/NewPointRequest'
          maxItems: 500
      required:
      - name
    NewRecordingRequest:
      type: object
      properties:
        file:
          type: string
          format: binary
        name:
          type: string
          minLength: 1
          description: With any folders, such as `Falcon Pass/417.mp4`. By default
            the file's own.
          maxLength: 1000
        camera:
          type: integer
          description: By default read from the name.
      required:
      - file
    NewSightingRequest:
      type: object
      properties:
        place:
          type: integer
        bib:
          type: string
          minLength: 1
          maxLength: 20
        side:
          enum:
          - in
          - out
          type: string
          description: |-
            * `in` - In
            * `out` - Out
          x-spec-enum-id: 0f24e466029e9822
          default: in
        clock_time:
          type: string
          format: date-time
          description: Either this or `elapsed_seconds`.
        elapsed_seconds:
          type: number
          format: double
          maximum: 8640000
          minimum: 0
      required:
      - bib
      - place
    NewStudyRequest:
      type: object
      properties:
        preset:
          enum:
          - quick
          - full
          type: string
          description: |-
            * `quick` - quick
            * `full` - full
          x-spec-enum-id: 33cd448c1ed34bb2
          default: quick
        protocols:
          type: array
          items:
            enum:
            - by_runner
            - paper
            - forward
            - by_point
            type: string
            description: |-
              * `by_runner` - by_runner
              * `paper` - paper
              * `forward` - forward
              * `by_point` - by_point
            x-spec-enum-id: 39a7603f841f79a5
          default:
          - by_runner
          maxItems: 5
          minItems: 1
        seed:
          type: integer
          maximum: 2147483648
          minimum: 0
          format: int64
          default: 0
        backbones:
          type: boolean
          default: false
          description: Embed with the others too.
        other_race:
          type: integer
    NextLeg:
      type: object
      description: Whether the gait at a point adds anything to the splits in forecasting
        the next leg.
      properties:
        verdict:
          type: string
          description: too_few, adds_nothing or adds.
        legs:
          type: integer
        splits_minutes:
          type: number
          format: double
          readOnly: true
          nullable: true
          description: The splits' mean absolute error.
        with_video_minutes:
          type: number
          format: double
          readOnly: true
          nullable: true
        listed_legs:
          type: integer
          description: Those after a clip on the watch list.
        listed_ratio:
          type: number
          format: double
          readOnly: true
          nullable: true
          description: Their median time over what the splits forecast.
      required:
      - legs
      - listed_legs
      - listed_ratio
      - splits_minutes
      - verdict
      - with_video_minutes
    Note:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        runner:
          type: integer
        kind:
          enum:
          - note
          - acknowledgement
          - check
          - answer
          type: string
          description: |-
            * `note` - Note
            * `acknowledgement` - Acknowledged
            * `check` - Check asked for
            * `answer` - The station's answer
          x-spec-enum-id: 6e75feb2a2c67b07
        text:
          type: string
          maxLength: 500
        tokens:
          type: array
          items:
            type: string
            pattern: ^[a-z_]{1,30}:-?[0-9]{1,12}:[0-9]{1,12}$
          description: 'Of an acknowledgement: the `token` of each reason.'
          maxItems: 14
        place:
          type: integer
          nullable: true
          description: Of a check or an answer.
        answer:
          enum:
          - going_on
          - resting
          - needs_help
          - not_seen
          - ''
          type: string
          description: |-
            * `going_on` - Checked, and going on
            * `resting` - Resting here
            * `needs_help` - Needs help
            * `not_seen` - Not seen here
          x-spec-enum-id: 7b2001aa66228a7c
        who:
          type: string
          readOnly: true
        at:
          type: string
          format: date-time
          readOnly: true
      required:
      - at
      - id
      - kind
      - runner
      - who
    NoteRequest:
      type: object
      properties:
        runner:
          type: integer
        kind:
          enum:
          - note
          - acknowledgement
          - check
          - answer
          type: string
          description: |-
            * `note` - Note
            * `acknowledgement` - Acknowledged
            * `check` - Check asked for
            * `answer` - The station's answer
          x-spec-enum-id: 6e75feb2a2c67b07
        text:
          type: string
          maxLength: 500
        tokens:
          type: array
          items:
            type: string
            minLength: 1
            pattern: ^[a-z_]{1,30}:-?[0-9]{1,12}:[0-9]{1,12}$
          description: 'Of an acknowledgement: the `token` of each reason.'
          maxItems: 14
        place:
          type: integer
          nullable: true
          description: Of a check or an answer.
        answer:
          enum:
          - going_on
          - resting
          - needs_help
          - not_seen
          - ''
          type: string
          description: |-
            * `going_on` - Checked, and going on
            * `resting` - Resting here
            * `needs_help` - Needs help
            * `not_seen` - Not seen here
          x-spec-enum-id: 7b2001aa66228a7c
      required:
      - kind
      - runner
    PaginatedAttentionList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Attention'
        next:
          type: string
          nullable: true
          description: The next page's path.
    PaginatedCameraList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Camera'
        next:
          type: string
          nullable: true
          description: The next page's path.
    PaginatedChangeList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Change'
        next:
          type: string
          nullable: true
          description: The next page's path.
    PaginatedChipList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Chip'
        next:
          type: string
          nullable: true
          description: The next page's path.
    PaginatedClipList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Clip'
        next:
          type: string
          nullable: true
          description: The next page's path.
    PaginatedDeletionList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Deletion'
        next:
          type: string
          nullable: true
          description: The next page's path.
    PaginatedDeliveryList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Delivery'
        next:
          type: string
          nullable: true
          description: The next page's path.
    PaginatedDropList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Drop'
        next:
          type: string
          nullable: true
          description: The next page's path.
    PaginatedEmbeddingList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Embedding'
        next:
          type: string
          nullable: true
          description: The next page's path.
    PaginatedEventList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Event'
        next:
          type: string
          nullable: true
          description: The next page's path.
    PaginatedFeedList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Feed'
        next:
          type: string
          nullable: true
          description: The next page's path.
    PaginatedForecastList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Forecast'
        next:
          type: string
          nullable: true
          description: The next page's path.
    PaginatedGaitList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Gait'
        next:
          type: string
          nullable: true
          description: The next page's path.
    PaginatedJobList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Job'
        next:
          type: string
          nullable: true
          description: The next page's path.
    PaginatedLiveCameraList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/LiveCamera'
        next:
          type: string
          nullable: true
          description: The next page's path.
    PaginatedMatList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Mat'
        next:
          type: string
          nullable: true
          description: The next page's path.
    PaginatedModelVersionList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/ModelVersion'
        next:
          type: string
          nullable: true
          description: The next page's path.
    PaginatedNoteList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Note'
        next:
          type: string
          nullable: true
          description: The next page's path.
    PaginatedPassageList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Passage'
        next:
          type: string
          nullable: true
          description: The next page's path.
    PaginatedPlaceList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Place'
        next:
          type: string
          nullable: true
          description: The next page's path.
    PaginatedPointList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Point'
        next:
          type: string
          nullable: true
          description: The next page's path.
    PaginatedPointStationList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/PointStation'
        next:
          type: string
          nullable: true
          description: The next page's path.
    PaginatedPredictionList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Prediction'
        next:
          type: string
          nullable: true
          description: The next page's path.
    PaginatedRaceList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Race'
        next:
          type: string
          nullable: true
          description: The next page's path.
    PaginatedRankedList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Ranked'
        next:
          type: string
          nullable: true
          description: The next page's path.
    PaginatedRecordingList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Recording'
        next:
          type: string
          nullable: true
          description: The next page's path.
    PaginatedReportList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Report'
        next:
          type: string
          nullable: true
          description: The next page's path.
    PaginatedResultList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Result'
        next:
          type: string
          nullable: true
          description: The next page's path.
    PaginatedRunnerLinkList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/RunnerLink'
        next:
          type: string
          nullable: true
          description: The next page's path.
    PaginatedRunnerList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Runner'
        next:
          type: string
          nullable: true
          description: The next page's path.
    PaginatedSightingList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Sighting'
        next:
          type: string
          nullable: true
          description: The next page's path.
    PaginatedSplitList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Split'
        next:
          type: string
          nullable: true
          description: The next page's path.
    PaginatedStatementList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Statement'
        next:
          type: string
          nullable: true
          description: The next page's path.
    PaginatedStudyList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Study'
        next:
          type: string
          nullable: true
          description: The next page's path.
    PaginatedTeamModelList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/TeamModel'
        next:
          type: string
          nullable: true
          description: The next page's path.
    PaginatedTimingImportList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/TimingImport'
        next:
          type: string
          nullable: true
          description: The next page's path.
    PaginatedTrackList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Track'
        next:
          type: string
          nullable: true
          description: The next page's path.
    PaginatedVolunteerLinkList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/VolunteerLink'
        next:
          type: string
          nullable: true
          description: The next page's path.
    PaginatedWatchedList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Watched'
        next:
          type: string
          nullable: true
          description: The next page's path.
    PaginatedWaveList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Wave'
        next:
          type: string
          nullable: true
          description: The next page's path.
    PaginatedWebhookList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Webhook'
        next:
          type: string
          nullable: true
          description: The next page's path.
    Passage:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        recording:
          type: integer
          readOnly: true
        track:
          type: integer
          readOnly: true
        seconds:
          type: number
          format: double
          readOnly: true
        clock_time:
          type: string
          format: date-time
          readOnly: true
          nullable: true
        verdict:
          type: string
          readOnly: true
          description: Empty while open, else automatic, confirmed or nobody.
        doubt:
          type: string
          readOnly: true
        clip:
          type: integer
          readOnly: true
          nullable: true
        runner:
          type: integer
          readOnly: true
          nullable: true
        point:
          type: integer
          readOnly: true
          nullable: true
        candidates:
          type: array
          items:
            $ref: '#/components/schemas/Candidate'
          readOnly: true
      required:
      - candidates
      - clip
      - clock_time
      - doubt
      - id
      - point
      - recording
      - runner
      - seconds
      - track
      - verdict
    PatchedCameraRequest:
      type: object
      properties:
        place:
          type: integer
          description: It cannot be changed.
        name:
          type: string
          minLength: 1
          maxLength: 200
        side:
          enum:
          - in
          - out
          type: string
          description: |-
            * `in` - In
            * `out` - Out
          x-spec-enum-id: 0f24e466029e9822
        clock_offset_seconds:
          type: number
          format: double
          maximum: 4294967296
          minimum: -4294967296
          nullable: true
          description: Added to its clock to give the true time. Null estimates it
            from the splits.
        rules:
          description: '`line`, `both_ways` and `ignored`, as shares of the picture.'
        is_public:
          type: boolean
          description: It films a public finish, so runners' clips blur nobody. For
            an owner's key.
    PatchedClipRequest:
      type: object
      properties:
        track:
          type: integer
          nullable: true
          description: Who the runner is, among the tracks of its recording.
        bib:
          type: string
          maxLength: 20
        point:
          type: integer
          nullable: true
    PatchedEventRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 200
        time_zone:
          type: string
          minLength: 1
        units:
          enum:
          - metric
          - imperial
          type: string
          x-spec-enum-id: 1355c1560a117c91
          description: |-
            What pages show. The API keeps to km and metres.

            * `metric` - Kilometres and metres
            * `imperial` - Miles and feet
    PatchedMatRequest:
      type: object
      properties:
        place:
          type: integer
          nullable: true
        side:
          enum:
          - in
          - out
          type: string
          description: |-
            * `in` - In
            * `out` - Out
          x-spec-enum-id: 0f24e466029e9822
        is_ignored:
          type: boolean
    PatchedPointRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 200
        order:
          type: integer
          maximum: 500
          minimum: 1
          description: By default where its distance says, or else the last.
        km:
          type: number
          format: double
          maximum: 100000
          minimum: 0
          nullable: true
        cutoff_seconds:
          type: number
          format: double
          maximum: 8640000
          minimum: 0
          nullable: true
        course_goes_on:
          type: boolean
          description: Only the last point's counts. While it is true, the race has
            no known finish.
        place_name:
          type: string
          minLength: 1
          description: By default the point's name, less any lap number.
          maxLength: 200
    PatchedPointStationRequest:
      type: object
      properties:
        is_closed:
          type: boolean
    PatchedRaceRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 200
        start:
          type: string
          format: date-time
          nullable: true
        time_zone:
          type: string
          minLength: 1
          description: That of its event.
    PatchedRecordingRequest:
      type: object
      properties:
        camera:
          type: integer
          nullable: true
        camera_time:
          type: string
          format: date-time
          nullable: true
          description: Its first frame, by the camera's clock.
    PatchedRunnerRequest:
      type: object
      properties:
        bib:
          type: string
          default: ''
          maxLength: 20
        name:
          type: string
          maxLength: 200
        sex:
          enum:
          - F
          - M
          - X
          - ''
          type: string
          description: |-
            * `F` - Female
            * `M` - Male
            * `X` - Non-binary
          x-spec-enum-id: 8d002c14e0390596
        age:
          type: integer
          maximum: 120
          minimum: 1
          nullable: true
        birth_year:
          type: integer
          maximum: 2100
          minimum: 1900
          nullable: true
        category:
          type: string
          maxLength: 40
        club:
          type: string
          maxLength: 200
        country:
          type: string
          maxLength: 60
        emergency_phone:
          type: string
          writeOnly: true
          description: It is read at `emergency-phone/`.
          maxLength: 60
        status:
          enum:
          - ''
          - finished
          - DNF
          - DNS
          - DSQ
          type: string
          description: |-
            * `` - Entered
            * `finished` - Finished
            * `DNF` - Did not finish
            * `DNS` - Did not start
            * `DSQ` - Disqualified
          x-spec-enum-id: 926a330bf44c787a
        wave:
          type: integer
          nullable: true
        own_start:
          type: string
          format: date-time
          nullable: true
        drop_point:
          type: integer
          nullable: true
        drop_seconds:
          type: number
          format: double
          maximum: 8640000
          minimum: 0
          nullable: true
    PatchedWaveRequest:
      type: object
      properties:
        start:
          type: string
          format: date-time
          nullable: true
    PatchedWebhookRequest:
      type: object
      properties:
        url:
          type: string
          minLength: 1
          maxLength: 1000
        topics:
          type: array
          items:
            enum:
            - job.finished
            - prediction.created
            - report.created
            - runner.overdue
            type: string
            description: |-
              * `job.finished` - A job has finished or failed
              * `prediction.created` - There are new predictions
              * `report.created` - There is a new report
              * `runner.overdue` - A runner is overdue
            x-spec-enum-id: 00e52384c75b9886
          maxItems: 4
          minItems: 1
        includes_steps:
          type: boolean
        race:
          type: integer
          nullable: true
          description: By default every race of the team.
        is_active:
          type: boolean
    Phone:
      type: object
      properties:
        emergency_phone:
          type: string
          readOnly: true
      required:
      - emergency_phone
    Place:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        event:
          type: integer
        name:
          type: string
          maxLength: 200
      required:
      - event
      - id
      - name
    Podium:
      type: object
      description: With neither a sex nor a category, it is everyone's.
      properties:
        sex:
          type: string
        category:
          type: string
        places:
          type: array
          items:
            $ref: '#/components/schemas/PodiumPlace'
      required:
      - category
      - places
      - sex
    PodiumPlace:
      type: object
      properties:
        place:
          type: integer
        result:
          $ref: '#/components/schemas/Ranked'
      required:
      - place
      - result
    Podiums:
      type: object
      properties:
        podiums:
          type: array
          items:
            $ref: '#/components/schemas/Podium'
        category_podiums:
          type: array
          items:
            $ref: '#/components/schemas/Podium'
      required:
      - category_podiums
      - podiums
    Point:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        name:
          type: string
          maxLength: 200
        order:
          type: integer
          maximum: 500
          minimum: 1
          description: By default where its distance says, or else the last.
        km:
          type: number
          format: double
          maximum: 100000
          minimum: 0
          nullable: true
        cutoff_seconds:
          type: number
          format: double
          maximum: 8640000
          minimum: 0
          nullable: true
        course_goes_on:
          type: boolean
          description: Only the last point's counts. While it is true, the race has
            no known finish.
        place:
          type: integer
          readOnly: true
        place_name:
          type: string
          description: By default the point's name, less any lap number.
          maxLength: 200
        route_km:
          type: number
          format: double
          readOnly: true
          nullable: true
          description: Along the race's route. Null unless it is placed on one.
        climb_m:
          type: number
          format: double
          readOnly: true
          nullable: true
          description: From the start, by the route or else a course list.
        altitude_m:
          type: number
          format: double
          readOnly: true
          nullable: true
      required:
      - altitude_m
      - climb_m
      - id
      - name
      - place
      - route_km
    PointRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 200
        order:
          type: integer
          maximum: 500
          minimum: 1
          description: By default where its distance says, or else the last.
        km:
          type: number
          format: double
          maximum: 100000
          minimum: 0
          nullable: true
        cutoff_seconds:
          type: number
          format: double
          maximum: 8640000
          minimum: 0
          nullable: true
        course_goes_on:
          type: boolean
          description: Only the last point's counts. While it is true, the race has
            no known finish.
        place_name:
          type: string
          minLength: 1
          description: By default the point's name, less any lap number.
          maxLength: 200
      required:
      - name
    PointStation:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
          description: The point's.
        is_closed:
          type: boolean
        closed_at:
          type: string
          format: date-time
          readOnly: true
          nullable: true
        awaited:
          type: array
          items:
            type: integer
          readOnly: true
          description: The runners who are still to come. Once it is closed they are
            unaccounted for.
      required:
      - awaited
      - closed_at
      - id
      - is_closed
    Prediction:
      type: object
      description: '`low_seconds` to `high_seconds` is the 80% interval. `combined`
        also uses earlier splits.'
      properties:
        id:
          type: integer
          readOnly: true
        url:
          type: string
          readOnly: true
        clip:
          type: integer
          readOnly: true
        model:
          type: integer
          readOnly: true
        crt_seconds:
          type: number
          format: double
          readOnly: true
        low_seconds:
          type: number
          format: double
          readOnly: true
        high_seconds:
          type: number
          format: double
          readOnly: true
        is_out_of_fold:
          type: boolean
          readOnly: true
        is_out_of_range:
          type: boolean
          readOnly: true
        is_warm_up:
          type: boolean
          readOnly: true
        is_simulated:
          type: boolean
          readOnly: true
          description: The model learnt from a simulated race, so this says nothing
            about real footage.
        combined_seconds:
          type: number
          format: double
          readOnly: true
          nullable: true
        combined_low_seconds:
          type: number
          format: double
          readOnly: true
          nullable: true
        combined_high_seconds:
          type: number
          format: double
          readOnly: true
          nullable: true
      required:
      - clip
      - combined_high_seconds
      - combined_low_seconds
      - combined_seconds
      - crt_seconds
      - high_seconds
      - id
      - is_out_of_fold
      - is_out_of_range
      - is_simulated
      - is_warm_up
      - low_seconds
      - model
      - url
    Preview:
      type: object
      properties:
        summary:
          type: array
          items:
            type: string
        questions:
          type: array
          items:
            $ref: '#/components/schemas/Question'
        problems:
          type: array
          items:
            $ref: '#/components/schemas/Problem'
        columns:
          type: array
          items:
            $ref: '#/components/schemas/Column'
        left_out:
          type: array
          items:
            type: string
          description: The headers of the columns that are not stored.
        first_rows:
          type: array
          items:
            type: array
            items:
              type: string
          description: The header and up to five rows, as the file has them.
      required:
      - columns
      - first_rows
      - left_out
      - problems
      - questions
      - summary
    Privacy:
      type: object
      properties:
        public_url:
          type: string
          readOnly: true
          nullable: true
        shows_names:
          type: boolean
          readOnly: true
          nullable: true
        shows_details:
          type: boolean
          readOnly: true
          nullable: true
        allows_following:
          type: boolean
          readOnly: true
          nullable: true
        joins_event:
          type: boolean
          readOnly: true
          nullable: true
        footage_last_day:
          type: string
          format: date
          readOnly: true
          nullable: true
        footage_deleted_at:
          type: string
          format: date-time
          readOnly: true
          nullable: true
      required:
      - allows_following
      - footage_deleted_at
      - footage_last_day
      - joins_event
      - public_url
      - shows_details
      - shows_names
    Problem:
      type: object
      properties:
        row:
          type: integer
          readOnly: true
          nullable: true
        column:
          type: integer
          readOnly: true
          nullable: true
        sentence:
          type: string
      required:
      - column
      - row
      - sentence
    PublicationRequest:
      type: object
      properties:
        shows_names:
          type: boolean
          default: false
        shows_details:
          type: boolean
          default: false
          description: Sex, category, club and country, and the podiums.
        allows_following:
          type: boolean
          default: false
          description: The start list, each runner's splits and arrivals, and the
            route.
        joins_event:
          type: boolean
          default: false
          description: The event's races that have this share one page and one search.
    Question:
      type: object
      properties:
        field:
          type: string
        sentence:
          type: string
        choices:
          type: array
          items:
            type: string
      required:
      - choices
      - field
      - sentence
    Race:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        event:
          type: integer
          readOnly: true
        name:
          type: string
          maxLength: 200
        start:
          type: string
          format: date-time
          nullable: true
        time_zone:
          type: string
          description: That of its event.
        is_simulated:
          type: boolean
          readOnly: true
        earlier_editions:
          type: array
          items:
            type: integer
          readOnly: true
      required:
      - earlier_editions
      - event
      - id
      - is_simulated
      - name
    Ranked:
      type: object
      description: Those who tie share a position. Times count from the runner's own
        start.
      properties:
        runner:
          type: integer
        bib:
          type: string
        name:
          type: string
        sex:
          type: string
          description: Or else as their category says.
        category:
          type: string
          description: The one they are ranked in.
        club:
          type: string
        country:
          type: string
        outcome:
          enum:
          - finished
          - on_course
          - finished_untimed
          - over_cutoff
          - not_in
          - no_time
          - DNF
          - DSQ
          - DNS
          type: string
          description: |-
            * `finished` - finished
            * `on_course` - on_course
            * `finished_untimed` - finished_untimed
            * `over_cutoff` - over_cutoff
            * `not_in` - not_in
            * `no_time` - no_time
            * `DNF` - DNF
            * `DSQ` - DSQ
            * `DNS` - DNS
          x-spec-enum-id: eab6e7f37e0b56e4
        position:
          type: integer
          readOnly: true
          nullable: true
        sex_position:
          type: integer
          readOnly: true
          nullable: true
        category_position:
          type: integer
          readOnly: true
          nullable: true
        point:
          type: integer
          readOnly: true
          nullable: true
          description: As asked for, or their furthest.
        seconds:
          type: number
          format: double
          readOnly: true
          nullable: true
          description: Their race time at that point.
        gap_seconds:
          type: number
          format: double
          readOnly: true
          nullable: true
          description: Behind the fastest there of the sex or category listed.
        pace_seconds_per_km:
          type: number
          format: double
          readOnly: true
          nullable: true
      required:
      - bib
      - category
      - category_position
      - club
      - country
      - gap_seconds
      - name
      - outcome
      - pace_seconds_per_km
      - point
      - position
      - runner
      - seconds
      - sex
      - sex_position
    Reason:
      type: object
      properties:
        kind:
          type: string
          description: 'From the most urgent: needs_help, unaccounted, overdue, seen_after_drop,
            past_cutoff, overdue_in_doubt, uncertain, answered, slowing, video, check_asked,
            arrived_late, cutoff_at_risk, drop_chance.'
        is_urgent:
          type: boolean
        text:
          type: string
        point:
          type: integer
          readOnly: true
          nullable: true
        token:
          type: string
          description: What an acknowledgement of this reason holds.
      required:
      - is_urgent
      - kind
      - point
      - text
      - token
    Recording:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        name:
          type: string
          readOnly: true
        sha256:
          type: string
          readOnly: true
        size_bytes:
          type: integer
          readOnly: true
        created_at:
          type: string
          format: date-time
          readOnly: true
        is_raw:
          type: boolean
          readOnly: true
          description: Everyone who passes is looked for.
        camera:
          type: integer
          nullable: true
        camera_time:
          type: string
          format: date-time
          nullable: true
          description: Its first frame, by the camera's clock.
      required:
      - created_at
      - id
      - is_raw
      - name
      - sha256
      - size_bytes
    Report:
      type: object
      description: The figures are those of the rows as they stand, and null while
        too few have a split.
      properties:
        id:
          type: integer
          readOnly: true
        model:
          type: integer
          readOnly: true
        is_simulated:
          type: boolean
          readOnly: true
        protocol:
          type: string
          readOnly: true
        mae_minutes:
          type: number
          format: double
          readOnly: true
          nullable: true
        evaluation:
          readOnly: true
          nullable: true
      required:
      - evaluation
      - id
      - is_simulated
      - mae_minutes
      - model
      - protocol
    Result:
      type: object
      properties:
        clip:
          type: integer
        bib:
          type: string
        runner:
          type: integer
          readOnly: true
          nullable: true
        name:
          type: string
          readOnly: true
          nullable: true
        point:
          type: integer
          readOnly: true
          nullable: true
        predicted_seconds:
          type: number
          format: double
        low_seconds:
          type: number
          format: double
        high_seconds:
          type: number
          format: double
        actual_seconds:
          type: number
          format: double
          readOnly: true
          nullable: true
        difference_seconds:
          type: number
          format: double
          readOnly: true
          nullable: true
        is_out_of_fold:
          type: boolean
        is_out_of_range:
          type: boolean
        is_simulated:
          type: boolean
          description: The model learnt from a simulated race, so this says nothing
            about real footage.
        left_out_because:
          type: string
          readOnly: true
          description: Empty if it counts in the errors, else no_split, doubted_split
            or warm_up.
      required:
      - actual_seconds
      - bib
      - clip
      - difference_seconds
      - high_seconds
      - is_out_of_fold
      - is_out_of_range
      - is_simulated
      - left_out_because
      - low_seconds
      - name
      - point
      - predicted_seconds
      - runner
    RetentionRequest:
      type: object
      properties:
        last_day:
          type: string
          format: date
          nullable: true
          description: In its zone. Null is for ever.
      required:
      - last_day
    Route:
      type: object
      description: The line as up to 2,000 evenly spaced samples. Of a lapped course
        it is one lap.
      properties:
        file_name:
          type: string
        version:
          type: string
          description: Changes whenever the line does.
        remarks:
          type: array
          items:
            type: string
          description: What to check.
        length_km:
          type: number
          format: double
        latitude:
          type: array
          items:
            type: number
            format: double
          description: Degrees.
        longitude:
          type: array
          items:
            type: number
            format: double
          description: Degrees. They pass 180 where the course does.
        altitude_m:
          type: array
          items:
            type: number
            format: double
          description: Empty if the file has no elevation.
        climb_m:
          type: array
          items:
            type: number
            format: double
          description: From the start. Empty if the file has no elevation.
      required:
      - altitude_m
      - climb_m
      - file_name
      - latitude
      - length_km
      - longitude
      - remarks
      - version
    RouteVersionRequest:
      type: object
      properties:
        version:
          type: string
          minLength: 1
          description: Refuse if the route has another.
    Runner:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        race:
          type: integer
          readOnly: true
        bib:
          type: string
          default: ''
          maxLength: 20
        name:
          type: string
          maxLength: 200
        sex:
          enum:
          - F
          - M
          - X
          - ''
          type: string
          description: |-
            * `F` - Female
            * `M` - Male
            * `X` - Non-binary
          x-spec-enum-id: 8d002c14e0390596
        age:
          type: integer
          maximum: 120
          minimum: 1
          nullable: true
        birth_year:
          type: integer
          maximum: 2100
          minimum: 1900
          nullable: true
        category:
          type: string
          maxLength: 40
        club:
          type: string
          maxLength: 200
        country:
          type: string
          maxLength: 60
        status:
          enum:
          - ''
          - finished
          - DNF
          - DNS
          - DSQ
          type: string
          description: |-
            * `` - Entered
            * `finished` - Finished
            * `DNF` - Did not finish
            * `DNS` - Did not start
            * `DSQ` - Disqualified
          x-spec-enum-id: 926a330bf44c787a
        wave:
          type: integer
          nullable: true
        own_start:
          type: string
          format: date-time
          nullable: true
        drop_point:
          type: integer
          nullable: true
        drop_seconds:
          type: number
          format: double
          maximum: 8640000
          minimum: 0
          nullable: true
      required:
      - id
      - race
    RunnerLink:
      type: object
      properties:
        runner:
          type: integer
        url:
          type: string
          readOnly: true
      required:
      - runner
      - url
    RunnerLinkRequest:
      type: object
      properties:
        runner:
          type: integer
      required:
      - runner
    RunnerRequest:
      type: object
      properties:
        bib:
          type: string
          default: ''
          maxLength: 20
        name:
          type: string
          maxLength: 200
        sex:
          enum:
          - F
          - M
          - X
          - ''
          type: string
          description: |-
            * `F` - Female
            * `M` - Male
            * `X` - Non-binary
          x-spec-enum-id: 8d002c14e0390596
        age:
          type: integer
          maximum: 120
          minimum: 1
          nullable: true
        birth_year:
          type: integer
          maximum: 2100
          minimum: 1900
          nullable: true
        category:
          type: string
          maxLength: 40
        club:
          type: string
          maxLength: 200
        country:
          type: string
          maxLength: 60
        emergency_phone:
          type: string
          writeOnly: true
          description: It is read at `emergency-phone/`.
          maxLength: 60
        status:
          enum:
          - ''
          - finished
          - DNF
          - DNS
          - DSQ
          type: string
          description: |-
            * `` - Entered
            * `finished` - Finished
            * `DNF` - Did not finish
            * `DNS` - Did not start
            * `DSQ` - Disqualified
          x-spec-enum-id: 926a330bf44c787a
        wave:
          type: integer
          nullable: true
        own_start:
          type: string
          format: date-time
          nullable: true
        drop_point:
          type: integer
          nullable: true
        drop_seconds:
          type: number
          format: double
          maximum: 8640000
          minimum: 0
          nullable: true
    SettingsRequest:
      type: object
      properties:
        pinned_model:
          type: integer
          nullable: true
          description: It may be another race's, or the team's. Null unpins.
        regressor:
          enum:
          - lr
          - rf
          - gb
          - svm
          - mlp
          - default
          type: string
          description: |-
            * `lr` - lr
            * `rf` - rf
            * `gb` - gb
            * `svm` - svm
            * `mlp` - mlp
            * `default` - default
          x-spec-enum-id: b60e2d85ba2a67b0
        timing:
          enum:
          - clock
          - live
          - finished
          type: string
          description: |-
            * `clock` - Forward in time while the race runs
            * `live` - Always forward in time
            * `finished` - Always in folds by runner
          x-spec-enum-id: 70386f147a947d74
    SettlementRequest:
      type: object
      properties:
        runner:
          type: integer
          nullable: true
          description: Null sets the sighting aside.
      required:
      - runner
    Sighting:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        place:
          type: integer
          readOnly: true
        bib:
          type: string
          readOnly: true
        side:
          enum:
          - in
          - out
          type: string
          description: |-
            * `in` - In
            * `out` - Out
          x-spec-enum-id: 0f24e466029e9822
          readOnly: true
        clock_time:
          type: string
          format: date-time
          readOnly: true
          nullable: true
        elapsed_seconds:
          type: number
          format: double
          readOnly: true
          nullable: true
        source:
          enum:
          - file
          - typed
          - api
          - mat
          - video
          - live
          type: string
          description: |-
            * `file` - File
            * `typed` - Typed
            * `api` - API
            * `mat` - Chip
            * `video` - Video
            * `live` - Live video
          x-spec-enum-id: 04052e8d67b50e06
          readOnly: true
        runner:
          type: integer
          readOnly: true
          nullable: true
        point:
          type: integer
          readOnly: true
          nullable: true
        standing:
          type: string
          readOnly: true
          description: One of open, chosen, disputed, rejected, superseded, early,
            suspended, extra.
        created_at:
          type: string
          format: date-time
          readOnly: true
      required:
      - bib
      - clock_time
      - created_at
      - elapsed_seconds
      - id
      - place
      - point
      - runner
      - side
      - source
      - standing
    Split:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        runner:
          type: integer
          readOnly: true
        bib:
          type: string
          readOnly: true
        point:
          type: integer
          readOnly: true
        in_seconds:
          type: number
          format: double
          readOnly: true
          nullable: true
        out_seconds:
          type: number
          format: double
          readOnly: true
          nullable: true
        in_sighting:
          type: integer
          readOnly: true
          nullable: true
        out_sighting:
          type: integer
          readOnly: true
          nullable: true
        doubt:
          type: string
          readOnly: true
          description: One of none, backwards, too_fast, too_slow.
        confirmed:
          type: boolean
          readOnly: true
      required:
      - bib
      - confirmed
      - doubt
      - id
      - in_seconds
      - in_sighting
      - out_seconds
      - out_sighting
      - point
      - runner
    Stale:
      type: object
      properties:
        code:
          type: string
          description: Stable, for programs.
        message:
          type: string
          description: One sentence, for people.
        problems:
          type: object
          additionalProperties:
            type: array
            items:
              type: string
          description: By the path of each field at fault, such as `sightings.3.bib`.
        current:
          type: object
          additionalProperties: {}
          nullable: true
          description: The row as a `GET` now gives it.
      required:
      - code
      - current
      - message
      - problems
    Statement:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        kind:
          enum:
          - runner
          - nobody
          - reopened
          - clock
          - split
          type: string
          description: |-
            * `runner` - Runner
            * `nobody` - Not A Runner
            * `reopened` - Reopened
            * `clock` - Clock
            * `split` - Split
          x-spec-enum-id: e94b5a199d93b6a9
          readOnly: true
        recording:
          type: integer
          readOnly: true
        seconds:
          type: number
          format: double
          readOnly: true
        box:
          readOnly: true
        bib:
          type: string
          readOnly: true
        runner:
          type: integer
          readOnly: true
          nullable: true
        point:
          type: integer
          readOnly: true
          nullable: true
        created_at:
          type: string
          format: date-time
          readOnly: true
        passage:
          type: integer
          readOnly: true
          nullable: true
        waits_for:
          enum:
          - ''
          - passage
          - runner
          - rival
          - match
          - split
          - clock
          type: string
          description: "* `` - \n* `passage` - Nobody passes there now. Check the
            camera's line.\n* `runner` - No runner with that bib passes this place.\n*
            `rival` - Another passage was confirmed as that runner later.\n* `match`
            - The passage is not matched to that runner now.\n* `split` - That runner
            has no split here.\n* `clock` - The camera's clock gives no race time
            for it."
          x-spec-enum-id: 5803125adfcdd65a
          readOnly: true
      required:
      - bib
      - box
      - created_at
      - id
      - kind
      - passage
      - point
      - recording
      - runner
      - seconds
      - waits_for
    Station:
      type: object
      properties:
        point:
          type: integer
        passed:
          type: integer
        due:
          type: integer
        unreported:
          type: integer
        overdue:
          type: integer
        dropped:
          type: integer
        is_silent:
          type: boolean
        quiet_seconds:
          type: integer
          readOnly: true
          nullable: true
      required:
      - dropped
      - due
      - is_silent
      - overdue
      - passed
      - point
      - quiet_seconds
      - unreported
    Stations:
      type: object
      properties:
        points:
          type: array
          items:
            $ref: '#/components/schemas/Station'
        earlier_editions:
          type: array
          items:
            $ref: '#/components/schemas/EditionFit'
      required:
      - earlier_editions
      - points
    Status:
      type: object
      description: |-
        All but the two counts are null until the race has a clip.

        `is_simulated`: the model learnt from a simulated race. `pinned_model` waits while the race has
        other weights than that model's. `lost_pin` says why a pinned model was deleted, or is empty.
        `borrowed_model` is another race's or the team's, which the race uses unless one is pinned.
      properties:
        model:
          type: integer
          readOnly: true
          nullable: true
        is_pinned:
          type: boolean
          readOnly: true
          nullable: true
        borrowed_model:
          type: integer
          readOnly: true
          nullable: true
        is_simulated:
          type: boolean
          readOnly: true
          nullable: true
        pinned_model:
          type: integer
          readOnly: true
          nullable: true
        lost_pin:
          type: string
          readOnly: true
          nullable: true
        regressor:
          type: string
          readOnly: true
          nullable: true
        timing:
          type: string
          readOnly: true
          nullable: true
        recipe:
          type: string
          readOnly: true
          nullable: true
        weight_set:
          type: string
          readOnly: true
          nullable: true
        recipe_version:
          type: integer
          readOnly: true
          nullable: true
          description: From 2, the default model reads the scene. Post to `weights`
            to switch.
        clips_needed:
          type: integer
          description: More labelled ones, before training.
        runners_needed:
          type: integer
      required:
      - borrowed_model
      - clips_needed
      - is_pinned
      - is_simulated
      - lost_pin
      - model
      - pinned_model
      - recipe
      - recipe_version
      - regressor
      - runners_needed
      - timing
      - weight_set
    StillShown:
      type: object
      properties:
        recording:
          type: integer
        seconds:
          type: number
          format: double
          readOnly: true
          nullable: true
          description: From the start of the file.
        is_certain:
          type: boolean
      required:
      - is_certain
      - recording
      - seconds
    Study:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        recipe:
          type: string
          readOnly: true
        settings:
          readOnly: true
        contexts:
          readOnly: true
        other_race:
          type: integer
          readOnly: true
          nullable: true
        created_at:
          type: string
          format: date-time
          readOnly: true
        files:
          type: array
          items:
            type: string
          readOnly: true
          description: Empty, like `results`, until it is done.
        results:
          type: object
          additionalProperties: {}
          readOnly: true
      required:
      - contexts
      - created_at
      - files
      - id
      - other_race
      - recipe
      - results
      - settings
    Taken:
      type: object
      properties:
        split_count:
          type: integer
      required:
      - split_count
    TeamModel:
      type: object
      description: '`card` says what it learnt from, and how it did there on clips
        that it had not seen.'
      properties:
        id:
          type: integer
          readOnly: true
        name:
          type: string
          readOnly: true
        version:
          type: integer
          readOnly: true
        recipe:
          type: string
          readOnly: true
        config:
          type: string
          readOnly: true
        card:
          readOnly: true
        is_simulated:
          type: boolean
          readOnly: true
        created_at:
          type: string
          format: date-time
          readOnly: true
      required:
      - card
      - config
      - created_at
      - id
      - is_simulated
      - name
      - recipe
      - version
    TeamTrainingRequest:
      type: object
      properties:
        races:
          type: array
          items:
            type: integer
          maxItems: 20
        name:
          type: string
          minLength: 1
          maxLength: 200
      required:
      - races
    TimingFileRequest:
      type: object
      properties:
        file:
          type: string
          format: binary
        answers:
          description: A JSON object with text for the `field` of each question. The
            question `columns` is answered by `column:HEADER`, with what that column
            holds. By default, the answers for the race's last file of this shape.
        overwrite:
          type: boolean
          default: false
          description: What people have corrected.
        remove_missing:
          type: boolean
          default: false
          description: Times no longer in it.
        add_runners:
          type: boolean
          default: false
          description: Add new runners even though one was erased from the race.
        emergency_phones:
          type: boolean
          default: false
          description: Import the file's emergency phones. It takes an owner's key.
      required:
      - file
    TimingImport:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        file_name:
          type: string
          readOnly: true
        summary:
          type: string
          readOnly: true
        created_at:
          type: string
          format: date-time
          readOnly: true
      required:
      - created_at
      - file_name
      - id
      - summary
    Track:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        recording:
          type: integer
          readOnly: true
        start_frame:
          type: integer
          readOnly: true
        interest:
          type: number
          format: double
          readOnly: true
        previews:
          type: array
          items:
            type: string
          readOnly: true
          description: The kinds that have been made.
      required:
      - id
      - interest
      - previews
      - recording
      - start_frame
    Upload:
      type: object
      properties:
        recording:
          type: integer
          readOnly: true
          nullable: true
        duplicate_of:
          type: string
          readOnly: true
          nullable: true
          description: The name of its earlier copy.
        note:
          type: string
          readOnly: true
          nullable: true
          description: Why it was not taken in as it was sent.
      required:
      - duplicate_of
      - note
      - recording
    Vectors:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        clip:
          type: integer
          readOnly: true
        recipe:
          type: string
          readOnly: true
        context:
          type: string
          readOnly: true
        vectors:
          type: object
          additionalProperties:
            type: array
            items:
              type: number
              format: double
              nullable: true
          readOnly: true
          description: Named as by `./run embed`.
      required:
      - clip
      - context
      - id
      - recipe
      - vectors
    VisitRequest:
      type: object
      properties:
        runner:
          type: integer
        point:
          type: integer
      required:
      - point
      - runner
    VolunteerLink:
      type: object
      properties:
        id:
          type: string
          readOnly: true
        place:
          type: integer
        note:
          type: string
          title: Who it is for
          maxLength: 200
        url:
          type: string
          readOnly: true
      required:
      - id
      - place
      - url
    VolunteerLinkRequest:
      type: object
      properties:
        place:
          type: integer
        note:
          type: string
          title: Who it is for
          maxLength: 200
      required:
      - place
    Watched:
      type: object
      properties:
        result:
          $ref: '#/components/schemas/WatchedResult'
        earlier_clip:
          type: integer
          readOnly: true
          nullable: true
        reasons:
          type: array
          items:
            type: string
        gait:
          $ref: '#/components/schemas/Gait'
      required:
      - earlier_clip
      - gait
      - reasons
      - result
    WatchedResult:
      type: object
      description: The prediction is null while the race has no model.
      properties:
        clip:
          type: integer
        bib:
          type: string
        runner:
          type: integer
          readOnly: true
          nullable: true
        name:
          type: string
          readOnly: true
          nullable: true
        point:
          type: integer
          readOnly: true
          nullable: true
        predicted_seconds:
          type: number
          format: double
          readOnly: true
          nullable: true
        low_seconds:
          type: number
          format: double
          readOnly: true
          nullable: true
        high_seconds:
          type: number
          format: double
          readOnly: true
          nullable: true
        actual_seconds:
          type: number
          format: double
          readOnly: true
          nullable: true
        difference_seconds:
          type: number
          format: double
          readOnly: true
          nullable: true
        is_out_of_fold:
          type: boolean
          readOnly: true
          nullable: true
        is_out_of_range:
          type: boolean
          readOnly: true
          nullable: true
        is_simulated:
          type: boolean
          description: The model learnt from a simulated race, so this says nothing
            about real footage.
        left_out_because:
          type: string
          readOnly: true
          description: Empty if it counts in the errors, else no_split, doubted_split
            or warm_up.
      required:
      - actual_seconds
      - bib
      - clip
      - difference_seconds
      - high_seconds
      - is_out_of_fold
      - is_out_of_range
      - is_simulated
      - left_out_because
      - low_seconds
      - name
      - point
      - predicted_seconds
      - runner
    Wave:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        name:
          type: string
          readOnly: true
        start:
          type: string
          format: date-time
          nullable: true
      required:
      - id
      - name
    Webhook:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        url:
          type: string
          maxLength: 1000
        topics:
          type: array
          items:
            enum:
            - job.finished
            - prediction.created
            - report.created
            - runner.overdue
            type: string
            description: |-
              * `job.finished` - A job has finished or failed
              * `prediction.created` - There are new predictions
              * `report.created` - There is a new report
              * `runner.overdue` - A runner is overdue
            x-spec-enum-id: 00e52384c75b9886
          maxItems: 4
          minItems: 1
        includes_steps:
          type: boolean
        race:
          type: integer
          nullable: true
          description: By default every race of the team.
        is_active:
          type: boolean
        secret:
          type: string
          readOnly: true
        created_at:
          type: string
          format: date-time
          readOnly: true
      required:
      - created_at
      - id
      - secret
      - topics
      - url
    WebhookRequest:
      type: object
      properties:
        url:
          type: string
          minLength: 1
          maxLength: 1000
        topics:
          type: array
          items:
            enum:
            - job.finished
            - prediction.created
            - report.created
            - runner.overdue
            type: string
            description: |-
              * `job.finished` - A job has finished or failed
              * `prediction.created` - There are new predictions
              * `report.created` - There is a new report
              * `runner.overdue` - A runner is overdue
            x-spec-enum-id: 00e52384c75b9886
          maxItems: 4
          minItems: 1
        includes_steps:
          type: boolean
        race:
          type: integer
          nullable: true
          description: By default every race of the team.
        is_active:
          type: boolean
      required:
      - topics
      - url
    WeightsRequest:
      type: object
      properties:
        weight_set:
          enum:
          - paper
          - hub
          type: string
          description: |-
            * `paper` - paper
            * `hub` - hub
          x-spec-enum-id: 420af58f8b55b680
      required:
      - weight_set
  securitySchemes:
    key:
      type: http
      scheme: bearer
