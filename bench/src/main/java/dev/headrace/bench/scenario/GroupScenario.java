package dev.headrace.bench.scenario;

import java.util.List;

/** A scenario about server-assigned groups. */
interface GroupScenario extends Scenario {
    @Override
    default List<String> selections() {
        return List.of(layout().groupName(), "groups");
    }
}
