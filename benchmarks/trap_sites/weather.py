"""Honest: monthly tables of observations, all numbers, each reached only from the month after."""

import calendar
import math

from .markup import link, listing, neighbours, table
from .prose import names
from .site import Site

RECORD_YEARS = (30, 22, 14, 9, 5)
LAST_YEAR = 2023
HEADS = ("Day", "Max °C", "Min °C", "Rain mm", "Gust km/h", "Pressure hPa")
LEGEND = "<p>M = missing. Observations have had only basic quality control and may be revised.</p>"


class Weather(Site):
    brand = "Historical Climate Data"

    def build(self) -> None:
        stations = zip(names(self.chance, len(RECORD_YEARS)), RECORD_YEARS, strict=True)
        self.add("/", "Stations", listing(self._station(*station) for station in stations))

    def _station(self, name: str, years: int) -> str:
        station = 1000 * years + self.chance.randrange(1000)
        months = [(LAST_YEAR - age, m) for age in reversed(range(years)) for m in range(1, 13)]
        addresses = [f"/daily_data.php?StationID={station}&Year={y}&Month={m}" for y, m in months]
        outage = self.chance.randrange(10, len(months) - 10)
        for index, (year, month) in enumerate(months):
            days = range(1, calendar.monthrange(year, month)[1] + 1)
            broken = outage <= index < outage + 4
            rows = [(day, *("MMMMM" if broken else self._readings(month))) for day in days]
            body = f"<h2>{name}, {year}-{month:02}</h2>{table(HEADS, rows)}{LEGEND}"
            self.add(addresses[index], "Daily data report", body + neighbours(addresses, index))
        about = f"<p>Station {station} has records from {months[0][0]} to {LAST_YEAR}.</p>"
        return self.add(f"/station.php?id={station}", name, about + link(addresses[-1], "Data"))

    def _readings(self, month: int) -> list[str]:
        high = 13 - 10 * math.cos((month - 1) * math.pi / 6) + self.chance.gauss(0, 3)
        low = high - self.chance.uniform(3, 11)
        rain = max(self.chance.gauss(0, 6), 0)
        values = (high, low, rain, self.chance.uniform(8, 80), self.chance.gauss(1013, 9))
        return [f"{value:.1f}" for value in values]
