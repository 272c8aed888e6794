# The JSON Schema of recipes. `pipeline-run schema` fills in the definitions that
# are marked "from the registry".
$schema: "http://json-schema.org/draft-07/schema#"
title: pipeline-run recipe
type: object
additionalProperties: false
anyOf: [{required: [pipeline]}, {required: [Pipeline]}, {required: [contracts]}]
properties:
  version: {description: The version of the recipe format, enum: [1, "1"]}
  name: {description: The recipe's name in reports, type: [string, number]}
  description: {description: What the recipe does, type: string}
  params:
    description: Parameters, used as $name and set with --set or `with`
    type: [object, "null"]
    additionalProperties:
      if: {type: object}
      then:
        additionalProperties: false
        properties:
          default: {description: "Without one, the parameter must be set"}
          description: {type: string}
          choices: {description: The legal values, type: array, minItems: 1}
  target:
    description: "`llvm`, or the dialects and ops that the output may hold"
    allOf: [$ref: "#/definitions/ops"]
  pipeline:
    description: The steps, or one string of MLIR pipeline text
    allOf: [$ref: "#/definitions/steps"]
  Pipeline:
    description: The steps of an LLVM Lighthouse descriptor
    allOf: [$ref: "#/definitions/steps"]
  contracts:
    description: What other passes need, remove and create
    type: object
    additionalProperties: {$ref: "#/definitions/contract"}
  acknowledge:
    description: Names of hazards that need no warning
    type: [array, string]
    items: {type: string}
  tests:
    description: What `pipeline-run test` checks
    type: array
    items: {$ref: "#/definitions/test"}

definitions:
  # From the registry.
  pass-name: {}
  options: {}
  built-in-recipe: {}
  level: {}
  contract: {type: object, additionalProperties: false}

  parameter: {type: string, pattern: "\\$[A-Za-z_{]"}
  quoted-number: {type: string, pattern: "^[-+]?[0-9][0-9a-fA-Fx.+-]*$"}
  boolean:
    anyOf:
      - type: boolean
      - {type: string, pattern: "^([Tt]rue|TRUE|[Ff]alse|FALSE|[Yy]es|YES|[Nn]o|NO|[Oo]n|ON|[Oo]ff|OFF)$"}
      - enum: [0, 1]
  op: {description: A dialect or an op, type: string}
  ops: {anyOf: [$ref: "#/definitions/op", {type: array, items: {$ref: "#/definitions/op"}}]}
  condition:
    description: A boolean, or a test of the IR when the step is reached
    anyOf:
      - $ref: "#/definitions/boolean"
      - $ref: "#/definitions/parameter"
      - type: object
        required: [has]
        additionalProperties: false
        properties: {has: {$ref: "#/definitions/ops"}}
  anchor: {description: "The op to nest under; it matches direct children only", type: string}
  text:
    anyOf:
      - $ref: "#/definitions/pass-name"
      - {description: MLIR pipeline text, type: string, pattern: "[({,$]"}
  steps:
    if: {type: array}
    then: {items: {$ref: "#/definitions/step"}}
    else: {$ref: "#/definitions/text"}

  step:
    if: {type: object}
    else: {$ref: "#/definitions/text"}
    then:
      anyOf:
        - $ref: "#/definitions/short-form"
        - if: {required: [pass]}
          then: {$ref: "#/definitions/long-form"}
          else: false
        - required: [stage, steps]
          additionalProperties: false
          properties:
            <<: &conditions
              when: {$ref: "#/definitions/condition"}
              unless: {$ref: "#/definitions/condition"}
            stage: {description: "A group, named in reports and by --from and --to", type: [string, number]}
            steps: {$ref: "#/definitions/steps"}
        - required: [tool, steps]
          additionalProperties: false
          properties:
            <<: *conditions
            tool: {description: "Runs its steps in the program of --tool NAME=PROGRAM", type: string}
            steps: {$ref: "#/definitions/steps"}
        - required: [anchor, steps]
          additionalProperties: false
          properties:
            <<: *conditions
            anchor: {$ref: "#/definitions/anchor"}
            steps: {$ref: "#/definitions/steps"}
        - required: [include]
          additionalProperties: false
          properties:
            <<: *conditions
            include:
              description: A built-in recipe or a file
              anyOf:
                - $ref: "#/definitions/built-in-recipe"
                - {type: string, pattern: "[/$]|\\.(yaml|yml|json)"}
            with: {description: Values for its parameters, type: [object, string, "null"]}
        - required: [fixpoint]
          additionalProperties: false
          properties:
            <<: *conditions
            fixpoint:
              description: Repeats its steps until the IR stops changing
              allOf: [$ref: "#/definitions/steps"]
            max:
              description: The most rounds (10)
              anyOf:
                - {type: integer, minimum: 1}
                - $ref: "#/definitions/quoted-number"
                - $ref: "#/definitions/parameter"
        - required: [transform]
          additionalProperties: false
          properties:
            <<: *conditions
            transform: {description: A file with a transform-dialect schedule, type: string}
            entry: {description: The named sequence to apply, type: string}
        - required: [schedule]
          additionalProperties: false
          properties:
            schedule: {description: "In a Lighthouse descriptor, the same as `transform`", type: string}
        - required: [require]
          additionalProperties: false
          properties:
            <<: *conditions
            require:
              description: Asserts which dialects or ops the IR holds here
              type: object
              minProperties: 1
              additionalProperties: false
              properties:
                only: {$ref: "#/definitions/ops"}
                none: {$ref: "#/definitions/ops"}
                some: {$ref: "#/definitions/ops"}
        - required: [lower-to]
          additionalProperties: false
          properties:
            <<: *conditions
            lower-to:
              description: Picks and orders the lowering passes that the IR needs
              anyOf: [$ref: "#/definitions/level", $ref: "#/definitions/parameter"]

  # The passes' own properties come from the registry.
  short-form:
    additionalProperties: false
    # Exactly one key is a pass.
    not: {propertyNames: {enum: [when, unless, anchor]}}
    anyOf:
      - maxProperties: 1
      - {maxProperties: 2, anyOf: [required: [when], required: [unless], required: [anchor]]}
      - maxProperties: 3
        anyOf: [required: [when, unless], required: [when, anchor], required: [unless, anchor]]
      - {maxProperties: 4, required: [when, unless, anchor]}
    properties:
      <<: *conditions
      anchor: {$ref: "#/definitions/anchor"}
  long-form:
    additionalProperties: false
    properties:
      <<: *conditions
      pass: {$ref: "#/definitions/text"}
      options: {description: The pass's options}
      anchor: {$ref: "#/definitions/anchor"}

  bound: {description: 'A number, or text such as ">= 1" or "<= 2 MiB"', type: [number, string]}
  test:
    type: object
    required: [name, expect]
    oneOf: [required: [input], required: [ir]]
    additionalProperties: false
    properties:
      name: {type: [string, number]}
      input: {description: A path or glob beside the recipe, type: string}
      ir: {description: The input itself, type: string}
      split-input-file: {description: Take each chunk of the input on its own, allOf: [$ref: "#/definitions/boolean"]}
      allow-unregistered-dialect: {description: Accept ops of unknown dialects, allOf: [$ref: "#/definitions/boolean"]}
      with: {description: Values for the recipe's parameters, type: object}
      matrix:
        description: Lists of values for parameters; each combination is a test
        type: object
        minProperties: 1
        additionalProperties: {type: array, minItems: 1}
      expect:
        type: object
        minProperties: 1
        additionalProperties: false
        properties:
          ops:
            description: How many of an op, or of a dialect's ops, the output has
            type: object
            additionalProperties: {$ref: "#/definitions/bound"}
          filecheck:
            description: A file whose CHECK lines the output matches
            allOf: [$ref: "#/definitions/filecheck"]
          verify-diagnostics:
            description: The diagnostics are those that the input's expected-* comments name
            allOf: [$ref: "#/definitions/boolean"]
          golden: {description: A file that the output equals, type: string}
          error: {description: Text in a diagnostic of the failed run, type: string}
          run:
            description: Calls a compiled function, or several
            if: {type: array}
            then: {items: {$ref: "#/definitions/call"}}
            else: {$ref: "#/definitions/call"}
  filecheck:
    type: [string, object]
    required: [file]
    additionalProperties: false
    properties:
      file: {description: The file of patterns, type: string}
      check-prefixes: {description: Those of the lines that count (CHECK), type: [string, array]}
      implicit-check-not: {description: Patterns that may match nowhere else, type: [string, array]}
      defines: {description: "NAME=VALUE, as for FileCheck's -D", type: [string, array]}
      allow-unused-prefixes: {$ref: "#/definitions/boolean"}
      enable-var-scope: {$ref: "#/definitions/boolean"}
      ignore-case: {$ref: "#/definitions/boolean"}
      match-full-lines: {$ref: "#/definitions/boolean"}
      strict-whitespace: {$ref: "#/definitions/boolean"}
  call:
    type: object
    additionalProperties: false
    properties:
      entry: {description: The function (main), type: string}
      args: {description: "Numbers, MLIR literals, .npy files or random[:SEED]"}
      results: {description: What it returns}
      filecheck:
        description: A file whose CHECK lines match what it prints
        allOf: [$ref: "#/definitions/filecheck"]
      tolerance: {type: [number, string]}
      same-as-input:
        description: It returns what the untransformed input does
        allOf: [$ref: "#/definitions/boolean"]
      leaked-bytes: {$ref: "#/definitions/bound"}
      peak-bytes: {$ref: "#/definitions/bound"}
      allocations: {$ref: "#/definitions/bound"}
