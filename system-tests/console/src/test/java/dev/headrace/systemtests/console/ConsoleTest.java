package dev.headrace.systemtests.console;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserType;
import com.microsoft.playwright.Playwright;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;

/** Gives each test a new tab on one of the nodes. All share one browser and one cluster, so they use names of their own. */
@Tag("console")
abstract class ConsoleTest {
    private record Chromium(Playwright playwright, Browser browser) implements AutoCloseable {
        static Chromium launch() {
            var playwright = Playwright.create(
                    new Playwright.CreateOptions().setEnv(Map.of("PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD", "1")));
            PlaywrightAssertions.setDefaultAssertionTimeout((double) Site.PATIENCE.toMillis());
            return new Chromium(
                    playwright,
                    playwright.chromium().launch(new BrowserType.LaunchOptions().setExecutablePath(program())));
        }

        private static Path program() {
            Stream<Path> onPath = Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
                    .flatMap(directory -> Stream.of("chromium", "chromium-browser", "google-chrome")
                            .map(name -> Path.of(directory, name)));
            return Stream.concat(Stream.ofNullable(System.getenv("CHROMIUM")).map(Path::of), onPath)
                    .filter(Files::isExecutable)
                    .findFirst()
                    .orElseThrow(() -> new IllegalStateException(
                            "There is no chromium on the PATH. Install it, or set CHROMIUM."));
        }

        @Override
        public void close() {
            playwright.close();
        }
    }

    private static int tabs;

    Site site;
    Browser browser;
    Tab tab;

    @RegisterExtension
    final BeforeEachCallback sharing = context -> {
        ExtensionContext.Store shared = context.getRoot().getStore(ExtensionContext.Namespace.GLOBAL);
        browser = shared.getOrComputeIfAbsent(Chromium.class, key -> Chromium.launch(), Chromium.class)
                .browser();
        // A class that harms its cluster has one of its own.
        site = (harmsTheCluster()
                        ? context.getParent().orElseThrow().getStore(ExtensionContext.Namespace.create(getClass()))
                        : shared)
                .getOrComputeIfAbsent(Site.class, key -> newSite(), Site.class);
        tab = new Tab(browser, site, harmsTheCluster() ? 0 : tabs++ % 3);
    };

    @RegisterExtension
    final TestExecutionExceptionHandler evidence = (context, failure) -> {
        String name = "failed-" + context.getRequiredTestMethod().getName();
        site.cluster.keepLogs(Path.of("target", name));
        tab.page.screenshot(
                new com.microsoft.playwright.Page.ScreenshotOptions().setPath(Path.of("target", name, "page.png")));
        throw failure;
    };

    boolean harmsTheCluster() {
        return false;
    }

    Site newSite() {
        return Site.ofThree(false);
    }

    Tab asAdmin(String address) {
        return tab.open(address).logIn(Site.ADMIN, Site.PASSWORD);
    }

    @AfterEach
    void closeTab() {
        tab.close();
    }
}
