package dev.headrace.server.http;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.protocol.fuzz.SeededFuzz;
import dev.headrace.server.flow.FlowRequests;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class HttpFuzzTest {
    @Test
    void everyRequestIsRefusedOrTakenAsItWasSent() throws Exception {
        SeededFuzz.check(new HttpFuzz(), 250);
    }

    @Test
    void everyTypeThatARouteReadsIsFuzzed() throws IOException {
        Pattern reading = Pattern.compile("\\.body\\(([\\w.]+)\\.class\\)");
        var read = new TreeSet<String>();
        try (Stream<Path> files = Files.walk(Path.of("src", "main", "java"))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                reading.matcher(Files.readString(file)).results().forEach(call -> read.add(call.group(1)));
            }
        }

        assertThat(read)
                .hasSameSizeAs(BodyTypes.ALL)
                .allMatch(name -> BodyTypes.ALL.stream()
                        .anyMatch(type -> type.getCanonicalName().endsWith("." + name)));
    }

    @Test
    void aBodyThatIsNotUtf8IsRefusedAndNotAltered() throws IOException {
        var port = new HttpFuzz();
        int type = BodyTypes.ALL.indexOf(FlowRequests.Switch.class);

        assertThat(port.serve(HttpFuzz.input(HttpFuzz.Mode.BODY, type, "{\"cluster\":\"caf\351\"}")))
                .containsExactly(400);
        assertThat(port.serve(HttpFuzz.input(HttpFuzz.Mode.BODY, type, "{\0}\0")))
                .containsExactly(400);
        assertThat(port.serve(HttpFuzz.input(HttpFuzz.Mode.BODY, type, "\357\273\277{\"cluster\":\"caf\303\251\"}")))
                .containsExactly(200);
    }
}
