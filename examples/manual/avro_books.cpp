// Writes an Avro file from structs and from a generic record, and reads it back both ways.

#include <iostream>
#include <millrace/avro.hpp>

struct Book {
  std::string title;
  std::optional<int> year;
  mr::avro::Decimal<6, 2> price;
};

int main(int argc, char** argv) try {
  namespace avro = mr::avro;
  const std::string path = argc > 1 ? argv[1] : "books.avro";

  avro::FileWriter<Book> writer(path, {.codec = "zstandard"});
  writer.write({"Emma", 1815, {950}});
  writer.close();

  avro::Value generic;
  generic["title"] = "Persuasion";
  generic["price"] = "\x04\xb0";
  avro::FileWriter<avro::Value>::append_to(path, avro::schema_of<Book>()).write(generic);

  for (const Book& book : avro::FileReader<Book>(path)) {
    std::cout << book.title << ' ' << book.year.value_or(0) << ' ' << book.price.to_string()
              << '\n';
  }
  for (const avro::Datum& book : avro::FileReader(path))
    std::cout << book["title"].as_string() << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
