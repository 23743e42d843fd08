openapi: 3.1.0
info:
  title: elfhost
  version: "1"
  description: >-
    The daemon's API, on its Unix socket and optional TCP listener. Each operation's x-right is the
    right that it takes; see api.md. Unknown fields are ignored, and more may be added.
  license: {name: Apache-2.0, identifier: Apache-2.0}
security: [{token: []}]
paths:
  /v1/check:
    post:
      summary: Put a call through all three layers
      description: Returns when the call is settled, which can take as long as a person does. Hanging up withdraws it.
      x-right: check
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Request"}}}}
      responses:
        "200": {$ref: "#/components/responses/Decision"}
        "400": {$ref: "#/components/responses/Decision", description: The request cannot be read. The verdict is deny.}
        "413": {$ref: "#/components/responses/Decision", description: The request is over 32 MiB. The verdict is deny.}
        "503": {$ref: "#/components/responses/Decision", description: Other large requests left no room for it. The verdict is deny.}
        default: {$ref: "#/components/responses/Error"}
  /v1/sessions/{session}:
    delete:
      summary: End a session, forgetting what it was allowed and denying what it has pending
      x-right: check
      parameters: [{name: session, in: path, required: true, schema: {type: string}}]
      responses: {"204": {description: Ended.}, default: {$ref: "#/components/responses/Error"}}
  /v1/hook:
    post:
      summary: Answer an agent's event for the hook
      description: On the socket only. Its format is private to elfhost, and names its own version.
      x-right: check
      responses: {"200": {description: What the hook is to print.}, default: {$ref: "#/components/responses/Error"}}
  /v1/run:
    post:
      summary: Judge a system call for elfhost run
      description: On the socket only. Its format is private to elfhost.
      x-right: check
      responses: {"200": {description: The decision.}, default: {$ref: "#/components/responses/Error"}}

  /v1/pending:
    get:
      summary: List the requests that wait for a person, oldest first
      x-right: approve
      responses: {"200": {$ref: "#/components/responses/PendingLines"}, default: {$ref: "#/components/responses/Error"}}
  /v1/pending/watch:
    get:
      summary: Stream pending requests and their results
      description: While this is open, an approver counts as present. A line with a result is a request that was settled.
      x-right: approve
      responses: {"200": {$ref: "#/components/responses/PendingLines"}, default: {$ref: "#/components/responses/Error"}}
  /v1/pending/{id}:
    post:
      summary: Answer a request; the first answer wins and later ones get 404
      x-right: approve
      parameters: [{$ref: "#/components/parameters/id"}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [behavior]
              properties:
                behavior: {enum: [allow, deny, allowSession, always]}
                message: {type: string, description: Passed to the agent with a denial.}
                expires: {type: string, format: date-time, description: "An answer other than deny that arrives later gets 409."}
      responses:
        "200": {description: Settled., content: {application/json: {schema: {$ref: "#/components/schemas/Result"}}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/messages:
    post:
      summary: Screen an inbound chat message, which may be the answer to a pending request
      x-right: chat
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Message"}}}}
      responses:
        "200": {description: What became of it., content: {application/json: {schema: {$ref: "#/components/schemas/Delivery"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/channels/{channel}/pending:
    get:
      summary: List the pending requests of one channel's users
      x-right: chat
      parameters: [{name: channel, in: path, required: true, schema: {type: string}}]
      responses: {"200": {$ref: "#/components/responses/PendingLines"}, default: {$ref: "#/components/responses/Error"}}

  /v1/users:
    get:
      summary: List the chat users
      x-right: admin
      responses:
        "200": {description: One user a line., content: {application/jsonl: {schema: {$ref: "#/components/schemas/User"}}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      summary: Add a user
      x-right: admin
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/User"}}}}
      responses: {"204": {description: Added.}, default: {$ref: "#/components/responses/Error"}}
  /v1/users/{id}:
    patch:
      summary: Change a user's role
      x-right: admin
      parameters: [{$ref: "#/components/parameters/id"}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/User"}}}}
      responses: {"204": {description: Changed.}, default: {$ref: "#/components/responses/Error"}}
    delete:
      summary: Remove a user, who is then a guest
      x-right: admin
      parameters: [{$ref: "#/components/parameters/id"}]
      responses: {"204": {description: Removed.}, default: {$ref: "#/components/responses/Error"}}

  /v1/undo:
    get:
      summary: List the kept copies of what calls deleted or overwrote, oldest first
      x-right: admin
      parameters: [{name: all, in: query, description: List every routine edit., schema: {type: boolean}}]
      responses:
        "200": {description: "One call a line: id, record, time, kind, files, bytes, where and call.", content: {application/jsonl: {schema: {type: object}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/undo/{record}:
    get:
      summary: Show what putting a call's copies back would do
      x-right: admin
      parameters: [&undone {name: record, in: path, required: true, description: "A record's number, the copies' id, or last.", schema: {type: string}}]
      responses:
        "200": {description: "As in the list, with changes: each has a path, an action (create, replace, same or skip) and, if skipped, a reason.", content: {application/json: {schema: {type: object}}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      summary: Put a call's copies back
      x-right: admin
      parameters: [*undone]
      responses:
        "200": {description: "What was done, in the same form. replaced describes the copies of what was replaced.", content: {application/json: {schema: {type: object}}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      summary: Remove a call's copies or, with the record all, every copy
      x-right: admin
      parameters: [*undone]
      responses:
        "200": {description: calls counts those whose copies were removed., content: {application/json: {schema: {type: object}}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/audit:
    get:
      summary: List audit records, as stored
      x-right: admin
      parameters: [{$ref: "#/components/parameters/filters"}]
      responses: {"200": {$ref: "#/components/responses/RecordLines"}, default: {$ref: "#/components/responses/Error"}}
  /v1/audit/follow:
    get:
      summary: List audit records, then stream new ones
      x-right: admin
      parameters: [{$ref: "#/components/parameters/filters"}]
      responses: {"200": {$ref: "#/components/responses/RecordLines"}, default: {$ref: "#/components/responses/Error"}}
  /v1/audit/verify:
    get:
      summary: Check the hash chain
      x-right: admin
      parameters: [{name: head, in: query, description: "An earlier head hash, whose record must still be there.", schema: {type: string}}]
      responses:
        "200": {description: "The outcome, good or bad.", content: {application/json: {schema: {$ref: "#/components/schemas/Verification"}}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/plugins:
    post:
      summary: Verify a module, run its cases and put it in force
      x-right: admin
      parameters:
        - {$ref: "#/components/parameters/shadow"}
        - {name: dry_run, in: query, description: "If present, nothing changes.", schema: {type: string}}
        - {name: origin, in: query, description: "Where the module came from, for the audit log.", schema: {type: string}}
      requestBody: {required: true, content: {application/wasm: {}}}
      responses: {"200": {$ref: "#/components/responses/Plugin"}, default: {$ref: "#/components/responses/Error"}}
  /v1/plugins/{name}:
    delete:
      summary: Remove a plugin
      x-right: admin
      parameters: [{$ref: "#/components/parameters/name"}, {$ref: "#/components/parameters/shadow"}]
      responses: {"200": {$ref: "#/components/responses/Plugin"}, default: {$ref: "#/components/responses/Error"}}
  /v1/plugins/{name}/promote:
    post:
      summary: Enforce a shadow plugin
      x-right: admin
      parameters: [{$ref: "#/components/parameters/name"}]
      responses: {"200": {$ref: "#/components/responses/Plugin"}, default: {$ref: "#/components/responses/Error"}}
  /v1/plugins/{name}/rollback:
    post:
      summary: Restore the version that was in force before
      x-right: admin
      parameters: [{$ref: "#/components/parameters/name"}]
      responses: {"200": {$ref: "#/components/responses/Plugin"}, default: {$ref: "#/components/responses/Error"}}
  /v1/shadows:
    get:
      summary: Sum up what each shadow plugin would have done
      x-right: admin
      parameters: [{name: examples, in: query, description: How many examples to give for each rule., schema: {type: integer}}]
      responses:
        "200": {description: "A report for each plugin, as `elfhost plugin report --json` prints.", content: {application/json: {schema: {type: array}}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/exceptions:
    get:
      summary: List the exceptions
      x-right: admin
      responses:
        "200": {description: "The exceptions, as `elfhost allow list --json` prints them.", content: {application/json: {schema: {type: array}}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      summary: Add the exceptions that let a stopped call pass, and put them in force
      x-right: admin
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [scope]
              properties:
                scope: {enum: [once, project, always]}
                record: {type: integer, description: The number of the call's audit record.}
                rule: {const: system.info, description: "In place of record, to allow all harmless system reads."}
                project: {type: string, description: With rule and the scope project. An absolute path.}
      responses:
        "200": {description: The exceptions that were not there already., content: {application/json: {schema: {type: array}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/exceptions/{id}:
    delete:
      summary: Revoke an exception
      x-right: admin
      parameters: [{name: id, in: path, required: true, schema: {type: string}}]
      responses: {"200": {description: The exception that was revoked.}, default: {$ref: "#/components/responses/Error"}}
  /v1/fixes/{record}:
    get:
      summary: Give the narrowest exception for a stopped call, or say why there is none
      x-right: admin
      parameters: [{name: record, in: path, required: true, description: "An audit record's number, or last.", schema: {type: string}}]
      responses:
        "200": {description: "The call and its findings, with commands and toml, or else none.", content: {application/json: {schema: {type: object}}}}
        default: {$ref: "#/components/responses/Error"}

  /healthz:
    get:
      summary: Say whether all is well; 503, with the names of the failing parts, if not
      security: []
      responses: {"200": {description: Nothing is wrong.}, default: {$ref: "#/components/responses/Error"}}
  /livez:
    get:
      summary: Say whether the daemon is serving, whatever else is wrong
      security: []
      responses: {"200": {description: Serving.}, default: {$ref: "#/components/responses/Error"}}
  /metrics:
    get:
      summary: Prometheus metrics
      x-right: monitor
      responses: {"200": {description: Metrics., content: {text/plain: {}}}, default: {$ref: "#/components/responses/Error"}}
  /v1/status:
    get:
      summary: Say what is in force, and what is wrong
      x-right: monitor
      responses: {"200": {$ref: "#/components/responses/Status"}, default: {$ref: "#/components/responses/Error"}}
  /v1/reload:
    post:
      summary: Read the state folder now
      x-right: admin
      parameters:
        - {name: keep_config, in: query, description: "If present, a config.toml that has gone missing or empty is not accepted.", schema: {type: string}}
      responses: {"200": {$ref: "#/components/responses/Status"}, default: {$ref: "#/components/responses/Error"}}
  /v1/guardian/probe:
    post:
      summary: Have the guardian's model assess one harmless call; 502 if it cannot
      x-right: admin
      responses: {"204": {description: "It answered, or the guardian is off."}, default: {$ref: "#/components/responses/Error"}}
  /v1/console:
    post:
      summary: Serve the web console on loopback, and make a one-time login link to it; 503 if its port is taken
      x-right: admin
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, properties: {workspace: {type: string, description: "Where the console tries commands."}}}
      responses:
        "200":
          description: The link.
          content: {application/json: {schema: {type: object, properties: {url: {type: string}}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/stop:
    post:
      summary: End the daemon, denying whatever is pending
      x-right: admin
      responses: {"204": {description: Stopping.}, default: {$ref: "#/components/responses/Error"}}

components:
  securitySchemes:
    token: {type: http, scheme: bearer}
  parameters:
    id: {name: id, in: path, required: true, schema: {type: string}}
    name: {name: name, in: path, required: true, schema: {type: string}}
    shadow: {name: shadow, in: query, description: "If present, the plugin is a shadow one.", schema: {type: string}}
    filters:
      name: filters
      in: query
      explode: true
      schema:
        type: object
        additionalProperties: false
        properties:
          type: {type: string, description: Comma-separated.}
          severity: {type: string, description: "Comma-separated: info, warn, critical."}
          session: {type: string}
          tool: {type: string}
          except: {type: string, description: "Types to leave out, comma-separated."}
          agent: {type: string}
          rule: {type: string, description: "A rule, or a group such as secret."}
          project: {type: string, description: "A workspace's path, or its folder's name."}
          text: {type: string}
          loose: {type: boolean, description: "Match names by any part and in any letter case, and text word by word."}
          handled: {enum: [pass, observed, ask, deny]}
          verdict: {enum: [pass, advise, ask, deny]}
          since: {type: string, description: "RFC 3339, a date, or an age such as 15m or 7d."}
          until: {type: string}
          after: {type: integer, description: A sequence number.}
          before: {type: integer}
          tail: {type: integer, description: Only the newest so many.}
          limit: {type: integer}
          newest: {type: boolean, description: Newest first.}
  responses:
    Error:
      description: "Failed: 401 without a known token, 403 without the right, 404, 422 for a refused plugin, and so on."
      content: {application/json: {schema: {type: object, required: [error], properties: {error: {type: string}}}}}
    Decision:
      description: The decision. Run the call only if the verdict is pass.
      content: {application/json: {schema: {$ref: "#/components/schemas/Decision"}}}
    PendingLines:
      description: One request a line.
      content: {application/jsonl: {schema: {$ref: "#/components/schemas/Pending"}}}
    RecordLines:
      description: One record a line; audit.md has the format. An Elfhost-Error trailer says that the list was cut short.
      content: {application/jsonl: {schema: {type: object}}}
    Plugin:
      description: The plugin concerned.
      content: {application/json: {schema: {$ref: "#/components/schemas/Plugin"}}}
    Status:
      description: The daemon's state.
      content: {application/json: {schema: {$ref: "#/components/schemas/Status"}}}
  schemas:
    Verdict: {enum: [pass, ask, deny]}
    Call:
      type: object
      required: [tool]
      properties:
        tool: {type: string, examples: [Bash]}
        input:
          type: object
          description: The tool's arguments. Without it, an unknown field that could hold them is refused; see api.md.
          examples: [{command: go test ./...}]
        cwd: {type: string, description: Where relative paths start. Defaults to the workspace.}
        workspace: {type: string, description: The project's root. Defaults to cwd.}
        touches:
          description: Accesses that the input does not show. They only ever add.
          type: array
          items:
            type: object
            required: [op, path]
            properties:
              op: {enum: [stat, list, read, write, delete, execute]}
              path: {type: string}
              recursive: {type: boolean}
    Channel:
      type: object
      required: [id, chat, sender]
      properties:
        id: {type: string, examples: [telegram]}
        chat: {type: string}
        sender: {type: string}
    Request:
      $ref: "#/components/schemas/Call"
      properties:
        session: {type: string}
        mode: {enum: [default, acceptEdits, bypassPermissions, plan], description: Can only tighten a mode set in config.}
        channel: {$ref: "#/components/schemas/Channel"}
        agent: {type: string, description: "The calling program's name, for the audit log."}
        can_ask: {type: boolean, description: The caller will ask a person itself if the verdict is ask.}
    Decision:
      type: object
      required: [verdict, layer]
      properties:
        verdict: {$ref: "#/components/schemas/Verdict"}
        layer: {enum: [firewall, guardian, permission]}
        plugin: {type: string}
        rule: {type: string}
        reason: {type: string}
        hint: {type: string}
        advice: {type: string, description: "Text to give the agent from the rules that advise, one line each."}
        approved_by: {type: string, description: Who allowed the call if a person did.}
    Pending:
      $ref: "#/components/schemas/Call"
      required: [id, prompt, deadline]
      properties:
        id: {type: string}
        prompt: {type: string, description: "The whole request as plain text. Show all of it."}
        effects: {$ref: schemas/effects.json}
        session: {type: string}
        channel: {$ref: "#/components/schemas/Channel"}
        asks: {type: array, items: {type: object}, description: The findings that need a yes.}
        opinion: {type: string, description: The guardian's.}
        rememberable: {type: boolean}
        created: {type: string, format: date-time}
        deadline: {type: string, format: date-time}
        result: {$ref: "#/components/schemas/Result"}
    Result:
      type: object
      properties:
        verdict: {$ref: "#/components/schemas/Verdict"}
        outcome: {type: string, examples: [granted, denied, timed_out, cancelled]}
        reason: {type: string}
        by: {type: string}
        behavior: {type: string}
    Message:
      type: object
      required: [channel, text]
      properties:
        channel: {$ref: "#/components/schemas/Channel"}
        text: {type: string}
        session: {type: string}
        reply_to: {type: string}
        sent: {type: string, format: date-time}
    Delivery:
      type: object
      required: [outcome]
      properties:
        outcome: {enum: [delivered, answered, rate_limited, deflected, ignored]}
        text: {type: string, description: "The sanitized text, if delivered."}
        role: {type: string}
        removed: {type: object, additionalProperties: {type: integer}}
        reply: {type: string, description: To send back to the chat.}
        request: {type: string, description: The request that the message settled.}
        retry_after: {type: integer, description: Seconds.}
    User:
      type: object
      required: [role]
      properties:
        id: {type: string, examples: ["telegram:12345"]}
        role: {enum: [admin, member, guest, blocked]}
        name: {type: string}
    Verification:
      type: object
      required: [ok]
      properties:
        ok: {type: boolean}
        records: {type: integer}
        first: {type: integer}
        last: {type: integer}
        gaps: {type: integer}
        head: {type: string}
        broken: {type: object, properties: {seq: {type: integer}, reason: {type: string}}}
    Plugin:
      type: object
      properties:
        name: {type: string}
        version: {type: string}
        kind: {enum: [firewall, reply-parser]}
        state: {enum: [enforced, shadow]}
        digest: {type: string}
        source: {type: string}
        signer: {type: string}
    Status:
      type: object
      properties:
        version: {type: string}
        pid: {type: integer}
        generation: {type: integer}
        observe: {type: boolean}
        rules_off: {type: array, items: {type: string}}
        mode: {type: string}
        pending: {type: integer}
        plugins: {type: array, items: {$ref: "#/components/schemas/Plugin"}}
        problems:
          type: [array, "null"]
          items: {type: object, properties: {file: {type: string}, cause: {type: string}, kept: {type: boolean}}}
        releases:
          description: The fleet's releases in force, at most one enforced and one in shadow.
          type: array
          items:
            type: object
            properties:
              sequence: {type: integer}
              labels: {type: object, additionalProperties: {type: string}}
              shadow: {type: boolean}
              digest: {type: string}
              signer: {type: string}
        projects:
          description: The projects' own files that calls have found broken, each with its file and cause.
          type: array
          items: {type: object}
        system:
          description: The system folder, if one is in force.
          type: string
        ignored:
          description: The settings that have no effect, and the settings and plugins that the system folder or the enforced release overrides.
          type: array
          items: {type: string}
        guardian: {type: object}
        audit: {type: object}
        export:
          description: Present while the audit log is exported to a collector.
          type: object
          properties: {lag: {type: integer}, missed: {type: integer}, cause: {type: string}}
        services: {type: [array, "null"], items: {type: object}}
