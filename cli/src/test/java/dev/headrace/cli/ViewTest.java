package dev.headrace.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ViewTest {
    private static StartedNode node;

    @BeforeAll
    static void start(@TempDir Path directory) {
        node = new StartedNode(directory);
    }

    @AfterAll
    static void stop() {
        node.close();
    }

    @Test
    void aViewIsCreatedListedAndDeletedAndEachStepIsAudited() {
        node.cli("topic create orders --partitions 2").succeeds();
        assertThat(node.cli("view create eu --source orders --tags de --dry-run")
                        .succeeds())
                .startsWith("Would create");
        assertThat(node.cli("view create eu --source orders --tag-header country --tags", "fr, de")
                        .succeeds())
                .isEqualTo("Created view 'eu' of topic 'orders', with 2 partitions.\n");
        node.cli("view create large --source orders --where", "value.amount >\n100")
                .succeeds();

        assertThat(node.cli("view list --source orders").succeeds().lines().map(line -> line.replaceAll(" +", " ")))
                .containsExactly(
                        "VIEW SOURCE GROUP FILTER",
                        "eu orders - header country in de,fr",
                        "large orders - where value.amount >\\n100");
        JsonNode eu = node.cli("view list --source orders").json().get("views").get(0);
        assertThat(eu.get("tags")).extracting(JsonNode::asText).containsExactly("de", "fr");

        assertThat(node.cli("topic delete orders --yes").fails(1)).contains("has views: eu, large");
        assertThat(node.cli("view delete eu").fails(1)).contains("Add --yes");
        assertThat(node.cli("view delete eu --yes --cluster other").fails(1)).contains("not 'other'");
        assertThat(node.cli("view delete eu --dry-run").succeeds()).startsWith("Would delete");
        assertThat(node.cli("view delete eu").answering("y").succeeds())
                .isEqualTo("Deleted view 'eu' of topic 'orders'.\n");
        node.cli("view delete large --yes").succeeds();
        node.cli("topic delete orders --yes").succeeds();

        assertThat(node.cli("audit list --target eu").succeeds())
                .contains("view.create", "view.source=orders, view.tags=fr,de", "view.delete");
    }

    @Test
    void theTopicCommandsReadAViewAndRefuseToChangeIt() {
        node.cli("topic create sales").succeeds();
        node.cli("topic produce sales")
                .input("{\"amount\": 500}\n{\"amount\": 5}\nnot JSON\n")
                .succeeds();
        node.cli("view create big --source sales --where", "value.amount > 100").succeeds();

        assertThat(node.cli("topic consume big --from earliest").succeeds()).isEqualTo("{\"amount\": 500}\n");
        await().atMost(StartedNode.PATIENCE)
                .untilAsserted(() ->
                        assertThat(node.get("/metrics")).containsPattern("\nheadrace_view_held_bytes 0(\\.0)?\n"));
        assertThat(node.cli("topic list").succeeds()).containsPattern("big +1 +1");
        assertThat(node.cli("topic describe big").succeeds())
                .containsPattern("view.source +sales")
                .contains("value.amount > 100");
        assertThat(node.cli("topic produce big").input("x\n").fails(1)).contains("use its source, 'sales'");
        assertThat(node.cli("topic alter big --set retention.ms=1 --yes").fails(1))
                .contains("is a view");
        assertThat(node.cli("topic alter big --partitions 2 --yes").fails(1)).contains("is a view");

        assertThat(node.cli("topic delete sales --dry-run").fails(1)).contains("has views: big");
        assertThat(node.cli("topic delete sales big --yes").succeeds().lines())
                .containsExactly("Deleted view 'big' (1 partition).", "Deleted topic 'sales' (1 partition).");
    }

    @Test
    void aRefusalNamesOnlyTheFirstOfManyViews() {
        node.cli("topic create events").succeeds();
        for (int i = 1; i <= 7; i++) {
            node.cli("view create events-" + i + " --source events --tags a").succeeds();
        }

        assertThat(node.cli("topic delete events --yes").fails(1))
                .contains("events-5 and 2 more")
                .doesNotContain("events-6");
    }

    @Test
    void aGroupsPolicyNamesTheTagsThatItMayChooseFrom() {
        assertThat(node.cli("group policy shipping --tags fr,de").succeeds()).contains("tags among 'de', 'fr'");
        assertThat(node.cli("group policy shipping --min-members 2").succeeds()).contains("tags among 'de', 'fr'");
        assertThat(node.cli("group policy shipping --tags de,").fails(1)).contains("The tag '' is invalid");
        assertThat(node.cli("group policy shipping --tags de --any-tag").fails(2))
                .contains("either");
        assertThat(node.cli("group policy shipping --any-tag").succeeds()).doesNotContain("tags");
        assertThat(node.cli("audit list --target shipping").succeeds()).contains("allowedTags=de,fr", "allowedTags=*");
    }

    @Test
    void mistakesAreToldApartFromRefusals() {
        node.cli("topic create prices").succeeds();

        assertThat(node.cli("view create v --source prices").fails(2)).contains("either --tags or --where");
        assertThat(node.cli("view create v --source prices --tags a --where true")
                        .fails(2))
                .contains("either");
        assertThat(node.cli("view create v --source prices --where true --tag-header h")
                        .fails(2))
                .contains("--tags");
        assertThat(node.cli("view create v --source prices --tags a,").fails(1)).contains("The tag '' is invalid");
        assertThat(node.cli("view create v --source prices --where", "key ==").fails(1))
                .contains("column 7");
        assertThat(node.cli("view create v --source price --tags a").fails(1)).contains("no topic 'price'");
        assertThat(node.cli("view list --source price").fails(1)).contains("no topic 'price'");
        assertThat(node.cli("view delete prices --yes").fails(1)).contains("not a view");
        assertThat(node.cli("view delete v --yes").fails(1)).contains("no view 'v'");
        assertThat(node.cli("topic list").succeeds()).contains("prices");
    }
}
