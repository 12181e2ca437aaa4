"""Seeded schemas, values in Avro's JSON encoding, and later versions of a schema."""

import copy
import random

VALUES = {
    "null": [None],
    "boolean": [False, True],
    "int": [0, -1, 64, 2**31 - 1, -(2**31), 16_777_217],
    "long": [0, -65, 2**63 - 1, -(2**63), 2**53 + 1],
    "float": [0.0, -0.0, 1.5, -0.25, 1e10, "NaN", "-Infinity"],
    "double": [0.0, -0.0, 0.1, -1e-7, 1e300, "NaN", "Infinity"],
    "string": ["", "a", "a\0", "ab", 'é"\n', "\uffff", "\U0001f600", "z" * 70],
    "bytes": ["", "\0", "\1", "a", "\x7f", "Ã©"],
}
PROMOTIONS = {
    "int": ["long", "float", "double"],
    "long": ["float", "double"],
    "float": ["double"],
    "string": ["bytes"],
    "bytes": ["string"],
}


def kind(schema):
    if isinstance(schema, list):
        return "union"
    return schema if isinstance(schema, str) else schema["type"]


def label(schema):
    return schema.get("name", kind(schema)) if isinstance(schema, dict) else schema


class Maker(random.Random):
    def __init__(self, seed):
        super().__init__(seed)
        self.named = {}
        self.count = 0

    def name(self, stem):
        self.count += 1
        return f"{stem}{self.count}"

    def define(self, schema):
        schema["name"] = self.name(self.choice(["a.T", "b.c.T"]))
        self.named[schema["name"]] = schema
        return schema

    def schema(self, depth=0, sortable=True, union=True):
        kinds = [*VALUES, "enum", "fixed"]
        if depth < 4:
            kinds += ["record", "array", *["union"] * (4 * union), *["map"] * (not sortable)]
        match self.choice(kinds) if depth else "record":
            case "enum":
                return self.define({"type": "enum", "symbols": self.sample("ABCDE", 3)})
            case "fixed":
                return self.define({"type": "fixed", "size": self.randrange(1, 4)})
            case "array":
                return {"type": "array", "items": self.schema(depth + 1, sortable)}
            case "map":
                return {"type": "map", "values": self.schema(depth + 1, sortable)}
            case "union":
                branches = [self.schema(depth + 1, sortable, False) for _ in range(3)]
                return list({label(branch): branch for branch in branches}.values())
            case "record":
                return self.record(depth, sortable)
            case primitive:
                return primitive

    def record(self, depth, sortable):
        record = self.define({"type": "record", "fields": []})
        for _ in range(self.randrange(0 if depth else 2, 5)):
            order = self.choice(["ascending", "ascending", "descending", "ignore"])
            inner = self.schema(depth + 1, sortable and order != "ignore")
            if self.random() < 0.05:
                inner = ["null", record["name"]]
            record["fields"].append({"name": self.name("f"), "type": inner, "order": order})
        return record

    def value(self, schema, wrapped=True):
        if isinstance(schema, str):
            return (
                self.choice(VALUES[schema]) if schema in VALUES else self.value(self.named[schema])
            )
        match kind(schema):
            case "enum":
                return self.choice(schema["symbols"])
            case "fixed":
                return "".join(self.choices("\0a\x80\xff", k=schema["size"]))
            case "array":
                return [self.value(schema["items"], wrapped) for _ in range(self.randrange(3))]
            case "map":
                keys = self.sample(["", "k", "é"], self.randrange(3))
                return {key: self.value(schema["values"], wrapped) for key in keys}
            case "record":
                return {f["name"]: self.value(f["type"], wrapped) for f in schema["fields"]}
        recursive = isinstance(schema[-1], str) and schema[-1] not in VALUES
        first = not wrapped or (recursive and self.random() < 0.6)
        branch = schema[0] if first else self.choice(schema)
        value = self.value(branch, wrapped)
        return {label(branch): value} if wrapped and branch != "null" else value

    def evolve(self, schema, union=True):
        """Mostly one that can read the schema's data, and now and then one that cannot."""
        schema = copy.copy(schema)
        match kind(schema):
            case "union":
                branches = [self.evolve(branch, False) for branch in schema]
                self.shuffle(branches)
                schema = list({label(branch): branch for branch in branches}.values())
                return schema[1:] if len(schema) > 1 and self.random() < 0.05 else schema
            case "array" | "map":
                inner = "items" if "items" in schema else "values"
                schema[inner] = self.evolve(schema[inner])
            case "enum":
                schema["symbols"] = self.sample("ABCDE", self.choice([4, 5]))
                if self.random() < 0.8:
                    schema["default"] = schema["symbols"][0]
            case "record":
                schema["fields"] = self.evolve_fields(schema["fields"])
            case primitive if primitive in PROMOTIONS and self.random() < 0.4:
                schema = self.choice(PROMOTIONS[primitive])
        if union and schema != "null" and self.random() < 0.15:
            return self.choice([["null", schema], [schema, "null"]])
        return schema

    def evolve_fields(self, old):
        fields = [{**f, "type": self.evolve(f["type"])} for f in old if self.random() < 0.8]
        for field in fields:
            if self.random() < 0.2:
                field.update(aliases=[field["name"]], name=self.name("g"))
        if self.random() < 0.5:
            added = {"name": self.name("h"), "type": self.schema(3)}
            if self.random() < 0.95:
                added["default"] = self.value(added["type"], wrapped=False)
            fields.append(added)
        if self.random() < 0.5:
            self.shuffle(fields)
        return fields
