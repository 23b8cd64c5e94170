package dev.headrace.systemtests.ecosystem;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.systemtests.harness.Checkout;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The files and calls of docs/migrating.md, with a test's addresses in place of the page's. */
final class Recipe {
    private static final Pattern CALL = Pattern.compile("curl -X PUT .* --data @(\\S+) http://localhost:8083(\\S+)");

    /** A PUT to Connect. */
    record Call(String path, String body) {}

    private final String page;

    Recipe(String from, String to) throws IOException {
        String text = Files.readString(Checkout.root().resolve("docs/migrating.md"));
        page = replace(replace(text, "old-cluster:9092", from), "new-cluster:9092", to);
    }

    String workerSettings(String listener) {
        return replace(file("worker.properties"), "localhost:8083", listener);
    }

    List<Call> calls() {
        List<Call> calls = CALL.matcher(page)
                .results()
                .map(call -> new Call(call.group(2), file(call.group(1))))
                .toList();
        assertThat(calls).as("the page's calls").hasSize(2);
        return calls;
    }

    /** The block that follows the file's name and a colon. */
    private String file(String name) {
        Matcher block = Pattern.compile("`" + Pattern.quote(name) + "`:\n\n```\\w+\n(.*?)```", Pattern.DOTALL)
                .matcher(page);
        assertThat(block.find()).as("the page shows %s", name).isTrue();
        return block.group(1);
    }

    private static String replace(String text, String placeholder, String address) {
        assertThat(text).contains(placeholder);
        return text.replace(placeholder, address);
    }
}
