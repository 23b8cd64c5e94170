package dev.headrace.systemtests.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.headrace.systemtests.console.Tab.link;

import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class FirstVisitTest extends ConsoleTest {
    @Override
    boolean harmsTheCluster() {
        return true;
    }

    @Override
    Site newSite() {
        return Site.ofOne();
    }

    private void visit(String page, String expected) {
        link(tab.page.locator("aside"), page).click();
        assertThat(tab.main()).containsText(expected);
        tab.screenshot("first-" + page.replace(' ', '-'));
    }

    @Test
    void aNewNodeAsksForNoLoginExplainsEachEmptyPageAndTakesAFirstRecord() {
        tab.open("/");
        assertThat(tab.page.locator("aside")).containsText("No login is required");
        // The disk is this machine's.
        assertThat(tab.region("Health")).containsText(Pattern.compile("add 2 more nodes|The disk is nearly full"));

        visit("Overview", "each record has one copy");
        visit("Views", "No views yet");
        visit("Groups", "No groups yet");
        visit("Flow rules", "No flow rules");
        visit("Users", "No users yet");
        visit("ACLs", "anyone who reaches it may do anything");
        visit("Audit log", "Every administrative change");
        visit("Settings", "Settings in force");
        visit("Topics", "No topics yet");

        tab.press("Create topic").fill("Name", "first").submit("Create").told("Created first");
        assertThat(tab.region("Records")).containsText("No records here");
        tab.press("Produce").fill("Value", "hello").submit("Produce").told("at offset 0");
        assertThat(tab.rows("Records")).containsText("hello");
        link(tab.main(), "Groups").click();
        assertThat(tab.main()).containsText("No group reads it");
    }
}
