package dev.headrace.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarEntry;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("packages")
class NestedJarsTest {
    @Test
    void theServerSeesTheJdkAndNoClassOfTheTest() throws Exception {
        ClassLoader server = NestedJars.open();

        assertThat(server.loadClass("java.sql.Date")).isEqualTo(java.sql.Date.class);
        assertThat(server.loadClass(Admin.class.getName())).isNotEqualTo(Admin.class);
        assertThatThrownBy(() -> server.loadClass(Test.class.getName())).isInstanceOf(ClassNotFoundException.class);
    }

    @Test
    void anInterruptedThreadCanBeTheFirstToNeedAJar() throws Exception {
        ClassLoader server = NestedJars.open();

        Thread.currentThread().interrupt();
        try {
            assertThat(server.loadClass("org.slf4j.Logger").getClassLoader()).isSameAs(server);
        } finally {
            assertThat(Thread.interrupted()).isTrue();
        }
    }

    @Test
    void theIndexLeadsToEveryFileThatThisJavaSeesInEveryJar() throws IOException {
        var index = new JarIndex(text(JarIndex.FILE));
        List<String> lost = new ArrayList<>();

        for (String name : text("list").strip().split(",", -1)) {
            try (var jar = new NestedJar(name).open()) {
                jar.versionedStream()
                        .map(JarEntry::getName)
                        .filter(path -> index.mayHold(path).stream()
                                .noneMatch(holder -> holder.name().equals(name)))
                        .forEach(lost::add);
            }
        }

        assertThat(lost).isEmpty();
    }

    @Test
    void aSearchOpensNoJarThatOnlySharesMetaInf() throws IOException {
        var index = new JarIndex(text(JarIndex.FILE));

        assertThat(index.mayHold("META-INF/services/org.slf4j.spi.SLF4JServiceProvider"))
                .extracting(NestedJar::name)
                .singleElement()
                .asString()
                .startsWith("headrace-embedded-host-");
    }

    private static String text(String name) throws IOException {
        try (InputStream in = NestedJar.read(name)) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }
}
