package dev.headrace.cli.start;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Named.named;

import dev.headrace.cluster.Endpoint;
import dev.headrace.server.NodeConfig;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class ConfigFileTest {
    private static final String CLEAN = """
            rack=Zürich 1
            # A comment
            data-dir=nodes/two
            advertise=broker:9000
            log.cleanup.policy=compact,delete
            """;

    @TempDir
    Path directory;

    static List<Named<byte[]>> savedFiles() throws IOException {
        var byJava = new ByteArrayOutputStream();
        var properties = new Properties();
        properties.putAll(Map.of(
                "rack",
                "Zürich 1",
                "data-dir",
                "nodes\\two",
                "advertise",
                "broker:9000",
                "log.cleanup.policy",
                "compact,delete"));
        properties.store(byJava, null);
        String windows = "\uFEFF" + CLEAN.replace("\n", "\r\n");
        return List.of(
                named("clean", CLEAN.getBytes(UTF_8)),
                named("a mark and CRLF", windows.getBytes(UTF_8)),
                named("Notepad's Unicode", windows.getBytes(UTF_16LE)),
                named("big-endian", windows.getBytes(UTF_16BE)),
                named("UTF-16 without a mark", CLEAN.getBytes(UTF_16LE)),
                named("CR alone", CLEAN.replace('\n', '\r').getBytes(UTF_8)),
                named(
                        "padded",
                        CLEAN.replace("\n", " \t\u00a0\n\n  ")
                                .replace("=", " = ")
                                .getBytes(UTF_8)),
                named("colons", CLEAN.replace("=", ": ").strip().getBytes(UTF_8)),
                named("a Windows path", CLEAN.replace('/', '\\').getBytes(UTF_8)),
                named("a continued list", CLEAN.replace(",", ",\\\n    ").getBytes(UTF_8)),
                named("joined to itself", (windows + windows).getBytes(UTF_8)),
                named("written by Java", byJava.toByteArray()));
    }

    @ParameterizedTest
    @MethodSource("savedFiles")
    void readsLikeTheCleanFile(byte[] file) throws IOException {
        NodeConfig config = read(file);

        assertThat(config.rack()).isEqualTo("Zürich 1");
        assertThat(config.dataDir()).isEqualTo(Path.of("nodes/two"));
        assertThat(config.addresses().advertised()).isEqualTo(new Endpoint("broker", 9000));
        assertThat(config.formingSettings()).isEqualTo(Map.of("log.cleanup.policy", "compact,delete"));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "port=9001                  | another value than",
                "rack=a # the first         | may start a comment",
                "rack=\"a\"                 | has quotes",
                "data-dir=data\\            | ends in a backslash",
                "data-dir=C:\\temp\\new     | is 'C:\\temp\\new'. That is a Windows path",
                "data-dir=                  | Give a path",
                "[headrace]                 | Write KEY=VALUE",
                "insecure                   | Write KEY=VALUE",
                "data.dir=d                 | Did you mean data-dir?",
                "num.partitons=2            | did you mean num.partitions?",
                "num.partitions=1,000       | num.partitions",
                "ops-port=9,100             | Give a port",
                "config=other               | another file",
            })
    void whatIsAmbiguousOrWrongIsRefusedByLine(String line, String expected) {
        assertThatThrownBy(() -> read(("port=9000\n\n" + line + "\ncluster-name=c\n").getBytes(UTF_8)))
                .hasMessageContainingAll("node.properties line 3", expected);
    }

    @Test
    void anOldEncodingMattersOnlyOutsideComments() throws IOException {
        assertThat(read("# für uns\nrack=a".getBytes(ISO_8859_1)).rack()).isEqualTo("a");
        assertThatThrownBy(() -> read("\nrack=Zürich".getBytes(ISO_8859_1))).hasMessageContainingAll("line 2", "UTF-8");
    }

    @Test
    void aTildeIsTheHomeDirectory() throws IOException {
        assertThat(read("data-dir=~/data".getBytes(UTF_8)).dataDir())
                .isEqualTo(Path.of(System.getProperty("user.home"), "data"));
    }

    @Test
    void aHugeFileIsRefused() {
        assertThatThrownBy(() -> read(new byte[ConfigFile.MAX_BYTES + 1])).hasMessageContaining("is over");
    }

    private NodeConfig read(byte[] file) throws IOException {
        return ConfigFile.read(Files.write(directory.resolve("node.properties"), file))
                .toNodeConfig();
    }
}
