package dev.headrace.systemtests.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.options.AriaRole;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.Test;

class ManyTopicsTest extends ConsoleTest {
    @Override
    boolean harmsTheCluster() {
        return true;
    }

    @Test
    void tenThousandAreFilteredSortedAndPagedWithOnePageInTheDocument() throws Exception {
        asAdmin("/topics");
        assertThat(tab.region("All topics")).containsText("No topics yet");
        tab.screenshot("no-topics");
        for (int thousand = 0; thousand < 10; thousand++) {
            site.admin
                    .createTopics(IntStream.range(thousand * 1000, thousand * 1000 + 1000)
                            .mapToObj(i -> new NewTopic("many-" + i, 1, (short) 1))
                            .toList())
                    .all()
                    .get();
        }

        assertThat(tab.region("All topics")).containsText("1 to 50 of 10,000");
        assertThat(tab.rows("All topics")).hasCount(50);
        assertThat(tab.page.locator("*").count()).isLessThan(1000);
        tab.press("Name").press("Next");
        assertThat(tab.rows("All topics").first().getByRole(AriaRole.LINK)).hasText("many-50");
        tab.press("Name");
        assertThat(tab.rows("All topics").first().getByRole(AriaRole.LINK)).hasText("many-9999");
        tab.page.keyboard().press("/");
        tab.page.keyboard().type("many-777");
        assertThat(tab.rows("All topics")).hasCount(11);
        tab.page.keyboard().type("x");
        assertThat(tab.region("All topics")).containsText("Nothing matches the filter");
    }
}
