/** One class for each thing that is measured. To add one, implement Scenario and list it in Scenario.all(). */
@NullMarked
package dev.headrace.bench.scenario;

import org.jspecify.annotations.NullMarked;
