package dev.headrace.systemtests.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserContext;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Request;
import com.microsoft.playwright.Response;
import com.microsoft.playwright.options.AriaRole;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import org.assertj.core.api.Assertions;

/**
 * The console in a browser tab. It finds things as a user does, by their role and words. Closing it fails the test if a
 * script failed, the security policy was broken, anything foreign was loaded, or a call departed from the OpenAPI document.
 */
final class Tab implements AutoCloseable {
    final Page page;
    /** What went wrong unasked. A test that provokes something takes it out again. */
    final List<String> faults = new ArrayList<>();

    private final BrowserContext context;
    private final String origin;
    private final ApiDocument document;
    private final Queue<Request> finished = new ArrayDeque<>();
    private final Map<String, Integer> timesChecked = new HashMap<>();
    private boolean reloaded;

    Tab(Browser browser, Site site, int node) {
        document = site.document;
        origin = "http://" + site.node(node).bootstrap() + "/";
        context = browser.newContext(
                new Browser.NewContextOptions().setViewportSize(1360, 860).setTimezoneId("Europe/Berlin"));
        context.setDefaultTimeout((double) Site.PATIENCE.toMillis());
        page = context.newPage();
        page.onPageError(faults::add);
        page.onDialog(dialog -> {
            faults.add("A script opened a dialog: " + dialog.message());
            dialog.dismiss();
        });
        page.onConsoleMessage(message -> {
            // Chromium logs each refusal by the API, which is no fault of the page.
            if (message.type().equals("error")
                    && !(message.text().startsWith("Failed to load resource")
                            && message.location().contains("/api/v1/"))) {
                faults.add(message.text() + " at " + message.location());
            }
        });
        page.onRequest(request -> {
            if (!request.url().startsWith(origin)) {
                faults.add("Loaded " + request.url());
            }
        });
        page.onRequestFinished(finished::add);
    }

    /** Not as they come, since reading a body from within an event would nest the next events in it. */
    private void checkCalls() {
        for (Request request = finished.poll(); request != null; request = finished.poll()) {
            String path = URI.create(request.url()).getRawPath();
            // The rest of a refresh adds nothing, and reading them all would take longer than the test.
            if (path.startsWith("/api/v1/") && timesChecked.merge(request.method() + path, 1, Integer::sum) <= 3) {
                Response response = request.response();
                faults.addAll(document.faults(request.method(), path, response.status(), response.text()));
                if (request.postData() != null && response.ok()) {
                    faults.addAll(document.faultsOfBody(request.method(), path, request.postData()));
                }
            }
        }
    }

    /** The browser forgets its replies when it loads a page anew. */
    void beforeReloading() {
        checkCalls();
        reloaded = true;
    }

    Tab open(String address) {
        page.navigate(origin + "#" + address);
        return this;
    }

    Tab logIn(String user, String password) {
        fill("User", user).fill("Password or token", password).submit("Log in");
        return this;
    }

    Locator dialog() {
        return page.locator("dialog[open]").last();
    }

    Locator main() {
        return page.getByRole(AriaRole.MAIN);
    }

    Locator region(String name) {
        return page.getByRole(
                AriaRole.REGION, new Page.GetByRoleOptions().setName(name).setExact(true));
    }

    Locator rows(String region) {
        return region(region).locator("> .scroll > table > tbody > tr");
    }

    static Locator button(Locator within, String name) {
        return within.getByRole(
                AriaRole.BUTTON, new Locator.GetByRoleOptions().setName(name).setExact(true));
    }

    static Locator link(Locator within, String name) {
        return within.getByRole(
                AriaRole.LINK, new Locator.GetByRoleOptions().setName(name).setExact(true));
    }

    static Locator field(Locator within, String label) {
        return within.getByLabel(label, new Locator.GetByLabelOptions().setExact(true));
    }

    /** A button of the page. */
    Tab press(String name) {
        button(main(), name).click();
        return this;
    }

    /** These three are for the topmost dialog. */
    Tab fill(String label, String value) {
        field(dialog(), label).fill(value);
        return this;
    }

    Tab choose(String label, String option) {
        field(dialog(), label).selectOption(option);
        return this;
    }

    Tab submit(String name) {
        button(dialog(), name).click();
        return this;
    }

    /** Waits for the word that a change was made. */
    Tab told(String text) {
        assertThat(page.locator("#notices")).containsText(text);
        assertThat(page.locator("dialog")).hasCount(0);
        page.evaluate("document.getElementById('notices').replaceChildren()");
        return this;
    }

    Tab refused(String text) {
        assertThat(dialog().getByRole(AriaRole.ALERT)).containsText(text);
        return this;
    }

    /** It also checks that nothing sticks out of the page, and that every control has a name. */
    void screenshot(String name) {
        page.evaluate("scrollTo(0, 0)");
        page.screenshot(new Page.ScreenshotOptions()
                .setPath(Path.of("target", "screenshots", name + ".png"))
                .setFullPage(page.locator("dialog[open]").count() == 0));
        Assertions.assertThat(page.evaluate("document.documentElement.scrollWidth <= innerWidth"))
                .as("%s fits", name)
                .isEqualTo(true);
        Assertions.assertThat((List<?>) page.evaluate("""
                [...document.querySelectorAll('input, select, textarea, button')]
                  .filter(each => !each.labels.length && !each.ariaLabel && !(each.matches('button') && each.textContent))
                  .map(each => each.outerHTML)"""))
                .as("controls without a name")
                .isEmpty();
    }

    @Override
    public void close() {
        try {
            if (!reloaded) {
                checkCalls();
            }
            Assertions.assertThat(page.locator("main img, main script, dialog img, dialog script")
                            .count())
                    .as("elements made from text")
                    .isZero();
        } finally {
            context.close();
        }
        Assertions.assertThat(faults).isEmpty();
    }
}
