"""The words of timing files in English, Spanish, French, German and Italian.

Those for the bib, the name and the total are also in Portuguese, Dutch, Polish, Czech, the Nordic
languages, Russian, Japanese and Chinese: under an unknown header, a total is taken for a point.

Words are in lower case without accents. A phrase is its words run together, so that
"Bib number", "bib_number" and "bibNumber" are all "bibnumber".
"""

from ml.timing.model import Meaning, Status


def _list(text: str) -> list[str]:
    return text.split()


def _set(text: str) -> frozenset[str]:
    return frozenset(_list(text))


# Phrases that are a whole header.

TEXT_HEADERS = {
    Meaning.BIB: _set("""
        bib bibs bibnumber bibno bibnum bibnr bibid racenumber raceno runnernumber runnerno
        startnumber startno stno dorsal nodorsal ndorsal numdorsal numerodorsal numerodedorsal
        nodedorsal dossard doss dos nodossard ndossard numdossard nodedossard numerodedossard
        startnr startnummer stnr snr pettorale pett pet npettorale nopettorale numeropettorale
        numerodipettorale numerodepeito peito startnum numerstartowy nrstartowy startovnicislo
        стартовыиномер ナンハー セッケン 号码 参赛号"""),
    Meaning.NAME: _set("""
        name fullname displayname runner runnername athlete athletename participant competitor
        participantname entrant nombre nombrecompleto nombreyapellidos apellidosynombre
        apellidosnombre corredor atleta participante nom nomprenom prenomnom nometprenom
        nomcomplet coureur concurrent starter laufer teilnehmer namevorname vornamename nome
        surnamefirstname lastnamefirstname nominativo
        cognomenome cognomeenome nomeecognome concorrente
        naam namn navn nimi jmeno zawodnik imieinazwisko фио участник 氏名 姓名"""),
    Meaning.FIRST_NAME: _set("firstname first fname givenname forename prenom vorname"),
    Meaning.LAST_NAME: _set("""
        lastname last lname surname familyname apellido apellidos nomdefamille nachname
        familienname cognome"""),
    Meaning.STATUS: _set("""
        status racestatus finishstatus resultstatus estado situacion statut etat wertung stato"""),
    Meaning.DROPPED: _set("""
        dropped droppedhere stoppedhere drop dnf retired withdrawn retirado abandono abandon
        aufgegeben ritirato"""),
    Meaning.DROP_POINT: _set("""
        droppoint droppedat dropstation droplocation dnfpoint dnflocation puntodeabandono
        lieudabandon pointdabandon aufgabeort puntodiritiro"""),
    Meaning.DROP_TIME: _set("droptimeelapsed"),
    Meaning.RACE: _set("""
        race racename event eventname contest course carrera prueba modalidad recorrido epreuve
        parcours strecke wettbewerb bewerb lauf rennen gara percorso"""),
    Meaning.WAVE: _set("""
        wave startwave corral startgroup oleada ola cajon tanda vague sas welle startwelle
        startblock startgruppe onda ondata griglia"""),
    Meaning.POINT: _set("""
        point pointname recordingpoint timingpoint checkpoint checkpointname cp station
        stationname aid aidstation aidstationname split splitname basename control mat punto
        puntodecontrol puntodepaso avituallamiento pointdepassage pointdecontrole controle poste
        pointage ravitaillement kontrolle kontrollpunkt messpunkt messstelle posten vp
        lastpoint lastcheckpoint lastcp laststation lastsplit lastseen dernierpoint ultimocontrol
        verpflegungspunkt controllo puntodicontrollo ristoro postazione"""),
    Meaning.SIDE: _set("side direction inout inorout subsplitkind sentido sens richtung direzione"),
    Meaning.LAP: _set("lap lapnumber lapno loop vuelta tour boucle runde giro"),
    Meaning.DATE: _set("date day fecha dia jour datum tag data giorno"),
    Meaning.START_OFFSET: _set("startoffset offset startdelay desfase decalage startversatz"),
}
# These name the bib only in a file with no better candidate.
DOUBTFUL_BIB_HEADERS = _set("no nr num number numero nummer runnerid id")
START_TIME_HEADERS = _set("""
    starttime starttod starttimeofday startedat startat wavestart scheduledstarttime
    scheduledstarttimelocal actualstarttime chipstart horadesalida horasalida heurededepart
    heuredepart startzeit oradipartenza orapartenza orariopartenza""")
# In order of preference, for a file with several.
TOTAL_HEADERS = _list("""
    official officialtime offltime tiempooficial tempsofficiel tempoufficiale time totaltime total
    racetime times finaltime overalltime result
    tiempo tiempototal tiempofinal temps tempstotal
    tempsdecourse chrono resultat zeit laufzeit gesamtzeit endzeit ergebnis tempototale tempofinale
    net nettime chip chiptime tiemponeto tiemporeal tempsreel tempsnet tempspuce netto nettozeit
    tijd eindtijd tid sluttid totaltid aika loppuaika czas wynik cas результат время
    記録 タイム 成绩 nettotijd nettotid czasnetto tempoliquido temporeale temponetto realtime tempo
    elapsed elapsedtime duration overall gun guntime gross brutotijd bruttotid czasbrutto
    tempobruto grosstime tiempobruto tempsbrut brutto bruttozeit tempolordo bruto
    performance formattime actual actualtime""")
# Times that are no passage.
OTHER_TIME_HEADERS = _set("""
    gap behind back timeback gaptoleader gaptowinner gaptofirst minkm minmile droptime dnftime
    timeinaid timeataid aidtime timeinstation resttime rest dwell dwelltime stoptime movingtime
    descanso tiempodeparada repos tempsderepos tempsdarret pause pausenzeit sosta tempodisosta
    lastlap lastlaptime timetostart""")
DETAIL_HEADERS = {
    Meaning.SEX: _set("""
        sex gender gen gend mf mw hf mfx mwd sexmf sexo genero sexe genre geschlecht sesso genere
        geslacht plec pohlavi kon kjonn sukupuoli пол 性別 性别"""),
    Meaning.AGE: _set("""
        age raceage racedayage ageonraceday ageatrace ageoneventday edad alter eta idade leeftijd
        wiek alder"""),
    Meaning.BIRTH_YEAR: _set("""
        dob yob yb born birth birthday birthdate birthyear dateofbirth yearofbirth nacimiento
        fechadenacimiento fechanacimiento fnacimiento fnac fechanac anodenacimiento anonacimiento
        naissance datedenaissance datenaissance anneedenaissance anneenaissance ddn jahrgang jg
        jahrg geb geburtsdatum geburtsjahr anno nascita datadinascita datanascita annodinascita
        datadenascimento geboortedatum geboortejaar rokurodzenia rocznik rocnik"""),
    Meaning.CATEGORY: _set("""
        category cat categ categoryname racecategory agecategory agecat agegroup agegrp ag ageclass
        agedivision class division div categoria grupodeedad categorie kategorie klasse ak
        altersklasse escalao kategoria klass sarja"""),
    Meaning.CLUB: _set("""
        club clubname team teamname clubteam teamclub runningclub affiliation equipo clubequipo
        equipe clubequipe verein vereinteam teamverein mannschaft societa squadra clube equipa
        vereniging klub klubb forening seura"""),
    Meaning.COUNTRY: _set("""
        country countrycode countryname ctry nat nation nationality citizen citizenship ctz noc pais
        nacionalidad pays nationalite land nationalitat nazione naz nazionalita paese nacionalidade
        nationaliteit kraj"""),
}
# Unless they head times, for a point may well be called Town.
UNUSED_HEADERS = _set("""
    city town state statecode genderdiv year zip notes note comment comments remarks points score
    ciudad localidad puntos observaciones ville annee remarques ort punkte bemerkung citta punti
    latitude longitude elevation altitude""").union(*DETAIL_HEADERS.values())

# Words anywhere in a header.

UNUSED_WORDS = _set("""
    pace pacer speed diff timediff difference behind proj projected predicted estimated expected
    goal qualifying pb penalty bonus avg average best fastest slowest birth birthdate dob born
    registration registered created updated order price fee tax discount coupon phone email address
    ritmo velocidad diferencia dif promedio penalizacion nacimiento inscripcion allure vitesse ecart
    moyenne moy penalite naissance inscription geschwindigkeit ruckstand rueckstand abstand schnitt
    strafzeit geburtsdatum anmeldung velocita distacco media penalita nascita iscrizione kmh mph
    graded handicap hcp""")
EMERGENCY_WORDS = _set("""
    emergency emerg ice kin nok emergencia emergencias urgencia urgence prevenir notfall
    notfallnummer notfallkontakt notfalltelefon notfallnr emergenza noodnummer""")
CONTACT_WORDS = _set("""
    contact name number no tel telephone mobile cell contacto telefono movil numero contatto
    portable personne notfallnummer notfallkontakt notfalltelefon notfallnr noodnummer""")
RANK_WORDS = _set("""
    rank ranking place pl plc pos position overall puesto posicion clasificacion classement clt
    class rang platz platzierung posizione classifica""")
TIME_WORDS = _set("""
    time elapsed cumulative tiempo hora temps heure zeit uhrzeit tempo ora orario de di""")
CLOCK_WORDS = _set("""
    clock tod day timestamp datetime hora heure horaire uhrzeit tageszeit zielzeit ora orario""")
ELAPSED_WORDS = _set("elapsed cumulative cum duration acumulado cumule laufzeit gesamtzeit")
NET_WORDS = _set("net chip neto reel netto")
GUN_WORDS = _set("gun gross bruto brut brutto lordo")
LEG_WORDS = _set("""
    leg lap loop section segment sector stage tramo vuelta etapa troncon tour boucle etape
    abschnitt runde rundenzeit etappe tratto giro frazione tappa""")
STAGE_WORDS = _set("day stage dia etapa jour etape tag etappe giorno tappa")
STATION_WORDS = _set("""
    aid cp checkpoint station split control half vp kontrolle posten controle controllo paso
    passage intermedio zwischenzeit""")
START_WORDS = _set("start salida depart partenza")
FINISH_WORDS = _set("finish finished meta llegada arrivee ziel zielzeit arrivo traguardo")
FILLER_WORDS = TIME_WORDS | CLOCK_WORDS | _set("to line of")
IN_WORDS = _set("""
    in arrival arrive arrived arr entrada llegada entree arrivee ein an ankunft arrivo entrata
    ingresso""")
OUT_WORDS = _set("""
    out departure depart departed dep salida sortie aus ab abfahrt abmarsch partenza uscita""")
DISTANCE_WORDS = _set("distance dist distancia distanz entfernung distanza")
CUTOFF_WORDS = _set("""
    cutoff cutoffs cut limit corte cierre limite barriere zeitlimit zielschluss cancello""")
PAGE_WORDS = _set("page pagina seite")
DISTANCE_UNITS = {
    "km": _set("k km kms kilometer kilometers kilometre kilometres kilometro kilometros pk"),
    "miles": _set("mi mile miles mileage millas meilen miglia"),
    "metres": _set("m meters metres metros meter metri"),
}
HEIGHT_UNITS = {"feet": _set("ft feet foot pies"), "metres": DISTANCE_UNITS["metres"]}
CLIMB_WORDS = _set("""
    climb gain ascent vert dplus desnivel subida ascenso denivele montee aufstieg anstieg
    hohenmeter dislivello salita""")
DESCENT_WORDS = _set("""
    loss descent negativo bajada descenso negatif descente abstieg discesa net""")
ALTITUDE_WORDS = _set("altitude alt elevation elev altitud altura cota hohe quota altitudine")
RUNNING_TOTAL_WORDS = _set("""
    far total cumulative cum acumulado acum cumul cumule gesamt totale cumulato""")
NUMBER_UNITS = {
    "milliseconds": _set("ms millis milliseconds"),
    "seconds": _set("s sec secs seconds segundos secondes sekunden secondi"),
    "minutes": _set("min mins minutes minutos minuten minuti"),
    "hours": _set("h hrs hours horas heures stunden ore"),
}

# Headers of the parts of a time that is spread over columns, with the seconds in each.
TIME_PARTS = {
    **dict.fromkeys(NUMBER_UNITS["hours"] | {"hour", "hr", "hh"}, 3600.0),
    **dict.fromkeys(NUMBER_UNITS["minutes"] | {"minute", "mm", "m"}, 60.0),
    **dict.fromkeys(NUMBER_UNITS["seconds"] | {"second", "ss"}, 1.0),
    **dict.fromkeys(NUMBER_UNITS["milliseconds"] | {"thousandths"}, 0.001),
    **{"tenths": 0.1, "hundredths": 0.01},
}

# Phrases that are a whole cell.

STATUSES = {
    Status.FINISHED: _set("""
        finished finisher finish fin ok complete completed ranked finalizado clasificado arrive
        classe termine imziel gewertet arrivato classificato"""),
    Status.DNF: _set("""
        dnf didnotfinish dropped drop retired ret rtd withdrawn wd timedout otl retirado retirada
        abandono abandon abd ab arrete horsdelai hd aufgegeben aufg aufgabe ritirato ritirata rit
        ftm outoftime overtime overthetimelimit cutoff missedcutoff timeout stopped pulled abandoned
        withdrew droppedout notfinished fueradecontrol fueradetiempo ritiro fuoritempomassimo"""),
    Status.DNS: _set("""
        dns didnotstart noshow nopresentado nosalio nonpartant np nichtgestartet nichtangetreten
        notstarted sinsalida nang nonpartito nonpartita"""),
    Status.DSQ: _set("""
        dsq dq disq disqualified descalificado descalificada disqualifie disqualifiziert disk
        squalificato squalificata sq"""),
    Status.UNSTATED: _set("""
        running started racing oncourse inprogress active registered entered confirmed notyetstarted
        encarrera encourse unterwegs ingara"""),
}
# These are still a status with a remark after them, as in "Dropped at Hut".
REMARKED_STATUSES = _set("""
    dnf dns dsq dq disqualified dropped retired stopped pulled withdrawn withdrew abandoned retirado
    abandono abandon arrete aufgegeben ritirato ritiro""")
SEXES = {
    "F": _set("""
        female females woman women womens lady ladies girl girls fem femenino femenina mujer mujeres
        femme femmes feminin feminine dame dames damen frau frauen weiblich seniorinnen juniorinnen
        femmina femminile donna donne feminino mulher vrouw vrouwen kobieta kobiety kvinna kvinner
        kvinde zena zeny nainen naiset veterana veteranas ж жен 女 女子 女性"""),
    "M": _set("""
        male males man men mens boy boys masc masculino masculina hombre hombres varon homme hommes
        masculin herr herren mann manner maenner mannlich maennlich maschio maschile uomo uomini
        homem heren mannen mezczyzna mezczyzni menn mand muz muzi mies miehet
        м муж 男 男子 男性"""),
    "X": _set("nonbinary nb enby divers nobinario nonbinaire nonbinario"),
}
SUMMARY_ROWS = _set("total totals totale totales totaux summe gesamt average")
NO_VALUE = _set("""
    na nan nat nd null none nil missing missed notime fehlt manquant falta mancante""")
YES = _set("true yes y x 1 si oui vrai ja wahr vero verdadero dnf")
MONTHS = (
    ("jan", "ene", "gen"),
    ("feb", "fev"),
    ("mar", "mrz"),
    ("apr", "abr", "avr"),
    ("may", "mai", "mag"),
    ("jun", "juin", "giu"),
    ("jul", "juil", "lug"),
    ("aug", "ago", "aou"),
    ("sep", "set"),
    ("oct", "okt", "ott"),
    ("nov",),
    ("dec", "dic", "dez"),
)
WEEKDAYS = _list("""
    monday tuesday wednesday thursday friday saturday sunday lunes martes miercoles jueves viernes
    sabado domingo lundi mardi mercredi jeudi vendredi samedi dimanche montag dienstag mittwoch
    donnerstag freitag samstag sonntag lunedi martedi mercoledi giovedi venerdi sabato domenica""")
