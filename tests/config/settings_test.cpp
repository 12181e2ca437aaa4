#include "millrace/config/settings.hpp"

#include <cstdlib>

#include "config/generic_options.hpp"
#include "config/machine.hpp"
#include "support/sandbox.hpp"

namespace millrace::test {
namespace {

std::string property(const std::string& name, const std::string& value,
                     const std::string& more = "") {
  return "<property><name>" + name + "</name><value>" + value + "</value>" + more + "</property>\n";
}

class Configuration : public Sandbox {
 protected:
  Configuration() { unsetenv("HADOOP_CONF_DIR"); }
  ~Configuration() override { unsetenv("HADOOP_CONF_DIR"); }

  std::string xml(std::string_view name, const std::string& body) {
    return write(name, "<configuration>\n" + body + "</configuration>\n");
  }
  static detail::CommandLine parse(const Strings& words) {
    return detail::parse_command_line(words);
  }

  Settings settings;
};

TEST_F(Configuration, FinalBlocksLaterFilesOnly) {
  settings.load(xml("a.xml", property("a", "1", "<final>true</final>") +
                                 property("b", "1", "<final>TRUE</final>")));
  settings.load(xml("b.xml", property("a", "2") + property("b", "2")));
  EXPECT_EQ(settings.get("a"), "1");
  EXPECT_EQ(settings.get("b"), "2");
  settings.set("a", "3");
  EXPECT_EQ(settings.get("a"), "3");
}

TEST_F(Configuration, NamesAreTrimmedAndValuesAreNot) {
  settings.set("kept", "old");
  settings.load(xml("a.xml", property(" a\n", " x<!-- c -->y<![CDATA[<]]>&amp; ") +
                                 property("blank", " ") + property("kept", "") +
                                 "<property name='b' value='2' final='true'/>"));
  EXPECT_EQ(settings.get("a"), " xy<& ");
  EXPECT_EQ(settings.get("blank"), " ");
  EXPECT_EQ(settings.get("kept"), "old");
  EXPECT_TRUE(settings.entries().at("b").is_final);
  EXPECT_EQ(settings.entries().at("a").origin, path("a.xml:2"));
}

TEST_F(Configuration, IncludesAreSplicedInPlace) {
  xml("sub/part.xml", property("a", "included") + property("b", "included"));
  settings.load(xml("a.xml", property("a", "before") + "<xi:include href='sub/part.xml'/>" +
                                 property("b", "after") +
                                 "<xi:include href='none.xml'><xi:fallback>" +
                                 property("c", "fallback") + "</xi:fallback></xi:include>"));
  EXPECT_EQ(settings.get("a") + settings.get("b") + settings.get("c"), "includedafterfallback");
}

TEST_F(Configuration, BadFilesAreNamed) {
  const auto error = [&](const std::string& file) {
    return error_of([&] { settings.load(file); });
  };
  EXPECT_THAT(error(path("none.xml")), HasSubstr("none.xml: No such file"));
  EXPECT_THAT(error(path("")), HasSubstr("Is a directory"));
  EXPECT_THAT(error(xml("a.xml", "\n<property></name>")), HasSubstr("a.xml:3: malformed XML"));
  EXPECT_THAT(error(xml("a.xml", "<propery/>")), HasSubstr("a.xml:2: found <propery>"));
  EXPECT_THAT(error(xml("a.xml", "<xi:include href='none.xml'/>")),
              HasSubstr("none.xml does not exist"));
  EXPECT_THAT(error(xml("a.xml", "<xi:include href='a.xml'/>")), HasSubstr("includes nest"));
  EXPECT_THAT(error(xml("a.xml", property("millrace.thread", "2"))),
              HasSubstr("a.xml:2: there is no setting millrace.thread;"));
}

TEST_F(Configuration, Expansion) {
  setenv("MILLRACE_TEST_SET", "set", 1);
  setenv("MILLRACE_TEST_EMPTY", "", 1);
  settings.set("x", "1");
  settings.set("y1", "nested");
  settings.set("user.dir", "not this");
  const auto expanded = [&](std::string_view value) {
    settings.set("key", value);
    return settings.get("key");
  };
  EXPECT_EQ(expanded("${x}${nope}${x}"), "1${nope}${x}");
  EXPECT_EQ(expanded("${y${x}}"), "nested");
  EXPECT_EQ(expanded("${a b}${}${x}"), "${a b}${}1");
  EXPECT_EQ(expanded("${x}${key}"), "${x}${key}");
  EXPECT_EQ(expanded("${user.dir}"), std::filesystem::current_path());
  EXPECT_EQ(expanded("${env.MILLRACE_TEST_SET:-d} ${env.MILLRACE_TEST_EMPTY:-d}"), "set d");
  EXPECT_EQ(expanded("${env.MILLRACE_TEST_EMPTY-d} ${env.MILLRACE_TEST_UNSET-d}"), " d");

  std::string many;
  for (int i = 0; i < 19; ++i) many += "${x}";
  EXPECT_EQ(expanded(many), std::string(19, '1'));
  EXPECT_THAT(error_of([&] { expanded(many + "${x}"); }), HasSubstr("more than 19"));
}

TEST_F(Configuration, TypedValues) {
  settings.set("mapred.reduce.tasks", " 0x1F ");
  settings.set("flag", "TRUE");
  settings.set("size", "512M");
  settings.set("junk", "12x", "-D");
  settings.set("huge", "99999999p");
  EXPECT_EQ(settings.get_int("mapreduce.job.reduces", 0), 31);
  EXPECT_TRUE(settings.get_bool("flag", false));
  EXPECT_EQ(settings.get_size("size", 0), 512 << 20);
  EXPECT_EQ(settings.get_double("unset", 1.5), 1.5);
  EXPECT_EQ(error_of([&] { std::ignore = settings.get_int("junk", 0); }),
            R"(junk is "12x" (from -D), but must be a whole number)");
  EXPECT_THAT(error_of([&] { std::ignore = settings.get_bool("junk", true); }),
              HasSubstr("true or false"));
  EXPECT_THAT(error_of([&] { std::ignore = settings.get_size("huge", 0); }), HasSubstr("a size"));
}

TEST_F(Configuration, PositionDoesNotDecidePrecedence) {
  xml("site/core-site.xml", property("a", "site") + property("b", "site") + property("c", "site"));
  xml("site/mapred-site.xml", property("mapreduce.framework.name", "yarn"));
  setenv("HADOOP_CONF_DIR", path("site").c_str(), 1);
  const std::string file = xml("a.xml", property("a", "conf") + property("b", "conf") +
                                            property("fs.default.name", "hdfs://x"));
  const auto command = parse(
      {"-Da=first", "-D", "a=b=c", "--fs=local", "-jt", "LOCAL", "-conf", file, "in", "-D", "z=1"});
  EXPECT_EQ(command.settings.get("a"), "b=c");
  EXPECT_EQ(command.settings.get("b"), "conf");
  EXPECT_EQ(command.settings.get("c"), "site");
  EXPECT_EQ(command.settings.get("fs.defaultFS"), "file:///");
  EXPECT_EQ(command.settings.get("mapreduce.framework.name"), "local");
  EXPECT_THAT(command.arguments, ElementsAre("in", "-D", "z=1"));
}

TEST_F(Configuration, OptionsEndAtTheFirstOtherWord) {
  EXPECT_THAT(parse({"-D", "a=", "--", "-D", "--help"}).arguments, ElementsAre("-D", "--help"));
  EXPECT_THAT(parse({"-x", "-Da=1"}).arguments, ElementsAre("-x", "-Da=1"));
  EXPECT_EQ(parse({"-files", "a,b", "-files", "c"}).settings.get("tmpfiles"), "a,b,c");
  EXPECT_EQ(error_of([] { parse({"-conf"}); }), "-conf needs a value");
  EXPECT_THAT(error_of([] { parse({"-D", "a"}); }), HasSubstr("key=value"));
}

TEST_F(Configuration, ControlGroupsOfVersion2NarrowTheMachine) {
  write("proc/self/cgroup", "0::/outer/inner\n");
  write("sys/fs/cgroup/outer/memory.max", "1000\n");
  write("sys/fs/cgroup/outer/cpu.max", "max 100000\n");
  write("sys/fs/cgroup/outer/inner/memory.max", "max\n");
  write("sys/fs/cgroup/outer/inner/cpu.max", "250000 100000\n");
  const detail::Machine machine = detail::within_control_groups({64, 5000}, path(""));
  EXPECT_EQ(machine.cores, 3);
  EXPECT_EQ(machine.memory, 1000);
}

TEST_F(Configuration, ControlGroupsOfVersion1NarrowTheMachine) {
  write("proc/self/cgroup", "4:memory:/host/path\n2:cpu,cpuacct:/job\n");
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "2000\n");
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  write("sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_quota_us", "50000\n");
  write("sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_period_us", "100000\n");
  const detail::Machine machine = detail::within_control_groups({64, 5000}, path(""));
  EXPECT_EQ(machine.cores, 1);
  EXPECT_EQ(machine.memory, 2000);
}

}  // namespace
}  // namespace millrace::test
