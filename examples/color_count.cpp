// Counts the users in Avro files by their favorite color.

#include <millrace/avro/job.hpp>

// The struct is the reader's schema. Any other fields in the files are skipped.
struct User {
  std::string_view name;
  mr::avro::NullLast<int> favorite_number;
  mr::avro::NullLast<std::string_view> favorite_color;
};

int main(int argc, char** argv) {
  return mr::run_tool(argc, argv, "<input> <output>", [](mr::Job& job, mr::Args args) {
    job.read(mr::avro::records<User>(args[0]))
        .map<std::string_view, int>(
            [](const User& user, auto& out) { out.emit(user.favorite_color.value_or("none"), 1); })
        .aggregate(mr::sum)
        .write(mr::avro::files(args[1]));
  });
}
