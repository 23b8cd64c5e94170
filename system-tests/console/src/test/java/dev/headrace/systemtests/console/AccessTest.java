package dev.headrace.systemtests.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.headrace.systemtests.console.Tab.button;
import static dev.headrace.systemtests.console.Tab.field;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.AriaRole;
import com.microsoft.playwright.options.ColorScheme;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class AccessTest extends ConsoleTest {
    @Test
    void aNewUserSeesAndDoesOnlyWhatItsAclsAllowAndAllIsAudited() {
        String name = "<b>ada</b>";
        site.createTopic("ada-notes", 1);
        site.createTopic("secrets", 1);
        asAdmin("/users")
                .press("Create user")
                .fill("Name", name)
                .fill("New password", "sesame")
                .fill("Once more", "sesam");
        tab.submit("Save")
                .refused("differ")
                .fill("Once more", "sesame")
                .submit("Save")
                .told("Created " + name);
        assertThat(tab.region("All users")).containsText(name);
        tab.screenshot("users");
        tab.open("/acls")
                .press("Add ACLs")
                .fill("User", name)
                .fill("Resource name", "ada-")
                .choose("Match", "prefix");
        field(tab.dialog(), "read").check();
        tab.screenshot("add-acls");
        tab.submit("Add").told("Added 1 ACL");
        assertThat(tab.region("All ACLs")).containsText("topics beginning with ada-");
        tab.screenshot("acls");

        try (var ada = new Tab(browser, site, 1)) {
            ada.open("/").logIn(name, "sesame");
            assertThat(ada.main()).containsText("lacks the right DESCRIBE on the cluster");
            ada.screenshot("forbidden");
            ada.open("/topics");
            assertThat(ada.rows("All topics").getByRole(AriaRole.LINK)).hasText(new String[] {"ada-notes"});
            ada.open("/topics/secrets");
            assertThat(ada.main()).containsText("You may not see this");
            assertThat(site.send(1, name + ":sesame", "GET", "/groups?topic=secrets", "")
                            .statusCode())
                    .isEqualTo(403);
            ada.open("/topics/ada-notes")
                    .press("Produce")
                    .submit("Produce")
                    .refused("lacks the right WRITE")
                    .submit("Cancel");
            ada.press("Delete").refused("lacks the right DELETE").submit("Close");

            tab.press("Delete allow User:" + name + " to read topics beginning with ada-")
                    .submit("Delete")
                    .told("Deleted the ACL");
            assertThat(ada.main()).containsText("You may not see this");
            tab.open("/users").press("Delete " + name).submit("Delete").told("Deleted");
            assertThat(ada.dialog()).containsText("Your login has ended");
        }

        tab.open("/audit");
        field(tab.main(), "User").fill(name);
        tab.press("Filter");
        assertThat(tab.rows("Entries")).hasCount(1);
        assertThat(tab.rows("Entries")).containsText(Pattern.compile("topic.delete.*ada-notes.*refused"));
        field(tab.main(), "User").fill("");
        tab.press("Filter");
        assertThat(tab.region("Entries")).containsText("user.delete");
        assertThat(tab.region("Entries")).not().containsText("sesame");
        tab.screenshot("audit");
    }

    @Test
    void aUserWhoTookTheNameMeanwhileKeepsItsPassword() {
        asAdmin("/users").press("Create user").fill("Name", "grace").fill("New password", "second");
        site.call("PUT", "/users/grace", "{'password': 'first'}");

        tab.fill("Once more", "second").submit("Save").refused("already");

        assertThat(site.send(0, "grace:first", "GET", "/whoami", "").statusCode())
                .isEqualTo(200);
    }

    @Test
    void aLoginIsAskedForAgainWithoutLosingTheFormAndEndsOnRequest() {
        tab.open("/topics").logIn(Site.ADMIN, "wrong").refused("login failed").screenshot("login");
        tab.logIn(Site.ADMIN, Site.PASSWORD).press("Create topic").fill("Name", "patient");
        assertThat(tab.page
                        .evaluate("JSON.stringify([{...sessionStorage}, {...localStorage}, document.cookie])")
                        .toString())
                .doesNotContain("of</b>");

        site.call("POST", "/tokens/revoke", "");
        // Not a click, since a refresh may find out first and put the login over the form.
        tab.page.evaluate("document.querySelector('dialog form').requestSubmit()");
        assertThat(tab.dialog()).containsText("Your login has ended");
        tab.logIn("", site.call("POST", "/tokens", "").get("token").asText()).told("Created patient");

        tab.beforeReloading();
        button(tab.page.locator("aside"), "Log out").click();
        assertThat(tab.dialog()).containsText("Log in to Headrace");
        assertThat(tab.main()).not().containsText("Partitions");
    }

    @Test
    void theBrowserItselfRefusesMarkupInlineScriptAndOtherSites() {
        asAdmin("/views");
        assertThat(tab.region("All views")).isVisible();

        assertThatThrownBy(() -> tab.page.evaluate("document.body.innerHTML = '<b>bold</b>'"))
                .hasMessageContaining("TrustedHTML");
        assertThatThrownBy(() -> tab.page.evaluate("document.createElement('script').textContent = 'alert(1)'"))
                .hasMessageContaining("TrustedScript");
        Object directive = tab.page.evaluate(
                "url => new Promise(told => { document.onsecuritypolicyviolation = each => each.blockedURI === url && told(each.violatedDirective); fetch(url).catch(() => {}); })",
                "http://" + site.node(0).bootstrap().replace("127.0.0.1", "localhost") + "/healthz");

        assertThat(directive).isEqualTo("connect-src");
        tab.page.evaluate("0");
        tab.faults.removeIf(fault -> fault.matches("(?s).*(Trusted|Content Security Policy).*"));
    }

    @Test
    void theKeyboardIsEnoughAndARefreshKeepsTheFocus() {
        tab.open("/topics");
        assertThat(field(tab.dialog(), "User")).isFocused();
        type(Site.ADMIN, "Tab").type(Site.PASSWORD, "Enter");
        Locator create = button(tab.main(), "Create topic");
        assertThat(create).isVisible();
        assertThat(tab.page.locator("dialog")).hasCount(0);
        button(tab.page.locator("body"), "Skip to the page").press("Enter");
        type("", "Tab");
        assertThat(create).isFocused();
        type("", "Enter");
        assertThat(field(tab.dialog(), "Name")).isFocused();
        type("", "Escape");
        assertThat(create).isFocused();
        assertThat(tab.page.locator("dialog")).hasCount(0);
        type("", "Enter");
        assertThat(field(tab.dialog(), "Name")).isFocused();
        type("keyed", "Enter");
        tab.told("Created keyed");

        assertThat(tab.region("Records")).containsText("No records here");
        type("/key == ", "Shift");
        site.call("POST", "/topics/keyed/partitions", "{'total': 17}");
        assertThat(tab.main().locator("dd").first()).hasText("17");
        assertThat(field(tab.main(), "Filter")).isFocused();
        assertThat(field(tab.main(), "Filter")).hasValue("key == ");
    }

    private AccessTest type(String text, String key) {
        tab.page.keyboard().type(text);
        tab.page.keyboard().press(key);
        return this;
    }

    @Test
    void theThemeFollowsTheSystemUntilOneIsChosenAndAPhoneFits() {
        asAdmin("/");
        assertThat(tab.region("Nodes")).isVisible();
        Locator body = tab.page.locator("body");
        assertThat(body).hasCSS("background-color", "rgb(245, 247, 248)");
        tab.page.emulateMedia(new Page.EmulateMediaOptions().setColorScheme(ColorScheme.DARK));
        assertThat(body).hasCSS("background-color", "rgb(15, 22, 26)");
        tab.screenshot("overview-dark");

        tab.page.locator("aside").getByRole(AriaRole.COMBOBOX).selectOption("light");
        tab.beforeReloading();
        tab.page.setViewportSize(400, 800);
        tab.page.reload();
        assertThat(body).hasCSS("background-color", "rgb(245, 247, 248)");
        assertThat(tab.region("Nodes")).isVisible();
        tab.screenshot("phone");
    }
}
