// Reads any Avro files with a schema, and sorts their records in that schema's order.

#include <millrace/avro/job.hpp>

int main(int argc, char** argv) {
  return mr::run_tool(argc, argv, "<input> <output> <schema>", [](mr::Job& job, mr::Args args) {
    const auto schema = mr::avro::Schema::load(args[2]);
    job.read(mr::avro::records(args[0], schema))
        .map<mr::avro::Datum>([](mr::avro::Datum record, auto& out) { out.emit(record); })
        .sort()
        .write(mr::avro::files(args[1], schema));
  });
}
