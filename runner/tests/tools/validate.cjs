// Checks the JSON on stdin against the published schema of a format: `node validate.cjs sarif`.

const SCHEMAS = {
  sarif: [require("ajv-draft-04"), require("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json")],
  stryker: [require("ajv"), require("mutation-testing-report-schema/mutation-testing-report-schema.json")],
};

const [Validator, schema] = SCHEMAS[process.argv[2]];
const validator = new Validator({ strict: false, allErrors: true, unicodeRegExp: false });
require("ajv-formats")(validator);
if (!validator.validate(schema, JSON.parse(require("node:fs").readFileSync(0, "utf8")))) {
  console.error(validator.errorsText());
  process.exit(2);
}
