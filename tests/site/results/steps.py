import csv
import io

from tests.site.support import url

# The finish closes after 14 hours.
FIELD = """Bib,Name,Sex,Age,Club,Country,Status,Garañón,Roque Nublo
1,Ana Ruiz,F,34,Los Lobos,ESP,,10:00:00,12:00:00
2,Ben Cole,M,45,,GBR,,9:50:00,12:00:00
3,Cai Wen,M,41,,CHN,,9:30:00,11:30:00
4,Dea Holm,F,38,,SWE,,10:30:00,14:00:00
5,Eli Roth,M,29,,GER,,11:20:00,14:00:01
6,Fay Núñez,F,52,,ESP,DNF,9:20:00,
7,Gus Berg,M,33,,SWE,DSQ,9:10:00,11:00:00
8,Hal Moss,M,60,,USA,,11:30:00,
9,Ida Lind,F,27,,SWE,DNS,,
10,Jo Vega,X,30,,ESP,,,
"""


def downloaded(client, race, **query):
    content = client.get(url("results_csv", race), query).content.decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(content)))


def columns(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]
